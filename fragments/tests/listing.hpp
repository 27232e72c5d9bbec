// Runs a program of the manual. SOURCE_DIR and COMPILER_PROGRAM are paths from the build.
#pragma once

#include <string>

#include "harness/manual.hpp"
#include "harness/run.hpp"

namespace frag::test {

/// Builds the first `fa` and `cpp` listings of a page in docs/. Returns the program's run, or the build if that fails.
inline harness::Run run_listing(const std::string& page) {
  const std::string manual = harness::read_file(SOURCE_DIR "/docs/" + page);
  const harness::ScratchFolder folder;
  const auto listing = [&](const std::string& language) {
    return folder.write("listing." + language, harness::listings(manual, language).at(0));
  };
  harness::Run built = harness::run({COMPILER_PROGRAM, listing("fa"), listing("cpp"), "-o", folder / "listing"});
  if (built.status != 0) return built;
  return harness::run({folder / "listing", "--check-races"}, folder.path());
}

}  // namespace frag::test
