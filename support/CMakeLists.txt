# What the runtime, mdl-fragc and mdl-frag share.
add_library(mdlfrag_support OBJECT control_groups.cpp draft_file.cpp drafts.cpp output_file.cpp sweeper.cpp)
target_link_libraries(mdlfrag_support PUBLIC Threads::Threads)

add_library(mdlfrag_checksum OBJECT checksum.cpp)
target_include_directories(mdlfrag_checksum SYSTEM PRIVATE ${MDLFRAG_XXHASH_FOLDER})
if(MDLFRAG_SANITIZE)
  target_compile_definitions(mdlfrag_checksum PRIVATE XXH_NO_INLINE_HINTS=1) # At -Og, GCC cannot obey them.
endif()

# Every program's link copies its templates.
add_library(mdlfrag_checkpoint_folder OBJECT checkpoint_folder.cpp)
target_compile_options(mdlfrag_checkpoint_folder PRIVATE -O1)
target_link_libraries(mdlfrag_checkpoint_folder PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

add_library(mdlfrag_topology OBJECT topology.cpp)
target_link_libraries(mdlfrag_topology PUBLIC hwloc::hwloc)

add_library(mdlfrag_process STATIC process.cpp)

foreach(target mdlfrag_support mdlfrag_checksum mdlfrag_checkpoint_folder mdlfrag_topology)
  mdlfrag_add_to_pic(${target})
endforeach()
