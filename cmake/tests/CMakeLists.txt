foreach(check MovedPrefixServesCMakeAndPkgConfig SubprojectBuildsOnlyTheProduct MissingMpiIsNamed)
  add_test(NAME Package.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${check} ${PROJECT_BINARY_DIR})
  set_tests_properties(Package.${check} PROPERTIES TIMEOUT 300)
endforeach()
