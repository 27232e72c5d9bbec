#include "lang/parse/outline.hpp"

#include <utility>

namespace frag::lang::syntax {

std::size_t Outline::open(std::string_view task) {
  open_.push_back({in_.position(), task});
  return open_.size();
}

void Outline::close(std::size_t depth) {
  // What is typed at the end of the file still belongs to a definition that lacks its end.
  const bool is_cut_off = depth == 1 && in_.at(Token::Kind::end) && in_.previous().text != "}";
  for (; open_.size() >= depth; open_.pop_back()) {
    for (const std::size_t member : open_.back().members)
      declared_[member].scope.end = in_.position() + (is_cut_off ? 1 : 0);
  }
}

void Outline::declare(Declared::Kind kind, std::string_view name, std::size_t first) {
  Declared declared{kind, name, first, {first, in_.position()}};
  while (declared.token + 1 < declared.head.end && in_.token(declared.token).text.data() != name.data())
    ++declared.token;
  if (!open_.empty() && !declared.is_routine()) {
    declared.scope.begin = open_.back().begin;
    declared.task = open_.back().task;
    open_.back().members.push_back(declared_.size());
  }
  declared_.push_back(declared);
}

std::vector<Declared> Outline::finish() && { return std::move(declared_); }

}  // namespace frag::lang::syntax
