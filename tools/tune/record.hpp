// The tuning file as the record of a run that may be interrupted and continued.
//
// In memory, each point of a record holds every parameter, since it is not known in advance which will vary.
#pragma once

#include "tools/tune/results.hpp"

namespace frag::tune {

/// A hash of the executable's bytes and of the words.
std::string fingerprint_of(const std::string& executable, const std::vector<std::string>& words);

/// Takes over the trials in the file at `path`, if there is one. It leaves out those worth another try: refusals to
/// start, and timeouts shorter than `timeout_seconds`. Throws if the file is not from the same experiment.
void resume(Tuning& record, const std::string& path, double timeout_seconds);

/// As it is saved and shown: with the shared parameters drawn out, and the winners.
Tuning published(Tuning record);

}  // namespace frag::tune
