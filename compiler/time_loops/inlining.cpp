#include "compiler/time_loops/inlining.hpp"

namespace frag::compiler {

ExprId Inlining::operator()(ExprId id) const {
  if (id == kNone || values_.empty()) return id;
  return graph_->expressions.substitute(id, [&](VariableId variable) {
    const auto value = values_.find(variable);
    return value == values_.end() ? ExprId(kNone) : value->second;
  });
}

Element Inlining::element(NameId name, const Pattern& indices) const {
  const auto binding = names_.find(name);
  Element whole = binding == names_.end() ? Element{name} : binding->second;
  for (const ExprId index : indices) whole.indices.push_back((*this)(index));
  return whole;
}

Inlining Inlining::inside(const Node& call) const {
  Inlining inner(*graph_);
  for (std::size_t k = 0; k < call.operands.size(); ++k)
    inner.bind(graph_->blocks[call.body].variables[k], (*this)(call.operands[k]));
  for (const Access& argument : call.outputs) inner.bind(argument.parameter, (*this)(argument));
  return inner;
}

}  // namespace frag::compiler
