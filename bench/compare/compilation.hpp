// Times mdl-fragc as a user waits for it.
#pragma once

namespace bench {

/// Prints the median time from source to result for two small programs, and those to check and to build a large one.
/// Throws if a command fails or a program prints a wrong result.
void measure_compilation(int rounds);

}  // namespace bench
