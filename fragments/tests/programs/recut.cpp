#include <stdexcept>

#include <frag/fragment.hpp>

void pass_on(bool fails, frag::In<std::byte> block, frag::Out<std::byte> same) {
  if (fails) throw std::runtime_error("this block is lost");
  same.share(block);
}
FRAG_REGISTER(pass_on);
