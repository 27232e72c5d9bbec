#pragma once

#include <cstdint>

/// What a fragment of the chain computes. The control program and the peer both call it in another object file.
std::int64_t successor(std::int64_t number);
