#include <frag/fragment.hpp>

#include "scale.hpp"

void square(long i, frag::Out<long> result) { result = kScale * i * i; }
FRAG_REGISTER(square);
