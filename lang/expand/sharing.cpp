#include "lang/expand/sharing.hpp"

#include "lang/program/generate.hpp"
#include "lang/program/typing.hpp"

namespace frag::lang {

SharedScope::SharedScope(Program& program, const syntax::Sharing& source, SharedStep step, Argument start)
    : program_(program), source_(source), span_(source.name.span), step_(step) {
  step_.variable = source.kind;
  const Reference id = declare("id");
  block_.statements.push_back(call(Step::create, {{Passing::output, {.output = id}}}));
  const Step open = source.kind == Passing::accumulator ? Step::open_accumulator : Step::open_copy;
  const Reference opened = on_each_rank(open, id, std::move(start), "opened");
  handle_ = declare("handle");
  from_each_rank(Step::await_ranks, opened, handle_);
  ended_ = declare("ended");
}

Expr SharedScope::handle() const { return make_index(read_of(handle_)); }

Block SharedScope::close(Block body, const std::optional<Reference>& result) {
  block_.statements.push_back(
      {.span = span_, .form = std::move(body), .awaited = {read_of(handle_)}, .signals = {ended_}});
  if (result)
    from_each_rank(Step::gather, on_each_rank(Step::close, handle_, {.input = ended_}, "part"), *result);
  else
    on_each_rank(Step::drop, handle_, {.input = ended_}, {});
  return std::move(block_);
}

Reference SharedScope::declare(std::string_view role) {
  return add_local(program_, block_, fmt::format("{}.{}", source_.name.text, role), span_);
}

Each SharedScope::each_rank(Expr& rank) {
  rank = add_counter(program_, "rank", span_);
  const Expr ranks{.kind = Expr::Kind::fact, .span = span_, .id = static_cast<int>(Fact::ranks)};
  return {rank.id, {integer(0, span_), ranks - integer(1, span_)}};
}

Statement SharedScope::call(Step kind, const Arguments& arguments) {
  std::vector<Passing> parameters;
  FragmentCall result;
  for (const auto& [passing, argument] : arguments) {
    parameters.push_back(passing);
    result.arguments.emplace_back(argument).span = span_;
  }
  step_.kind = kind;
  result.function =
      add_step(program_, fmt::format("{} {}", spelling_of(source_.kind), source_.name.text), span_, step_, parameters);
  return {span_, std::nullopt, std::move(result)};
}

/// Calls a step for each rank, with `input`. Returns the name of its outputs, if they have a `role`.
Reference SharedScope::on_each_rank(Step kind, const Reference& handle, Argument input, std::string_view role) {
  Expr rank;
  const Each ranks = each_rank(rank);
  Arguments arguments{{Passing::integer, {.expr = make_index(read_of(handle))}},
                      {Passing::integer, {.expr = rank}},
                      {Passing::input, std::move(input)}};
  Reference outputs;
  if (!role.empty()) {
    outputs = declare(role);
    arguments.emplace_back(Passing::output, Argument{.output = Reference{outputs.name, {rank}, span_}});
  }
  For loop{ranks.counter, ranks.bounds, {}, LoopRole::ranks};
  loop.body.statements.push_back(call(kind, arguments));
  block_.statements.push_back({span_, std::nullopt, std::move(loop)});
  return outputs;
}

void SharedScope::from_each_rank(Step kind, Reference inputs, const Reference& output) {
  const Each ranks = each_rank(inputs.indices.emplace_back());
  block_.statements.push_back(
      call(kind, {{Passing::input_set, {.input = inputs, .each = ranks}}, {Passing::output, {.output = output}}}));
}

int add_step(Program& program, std::string spelling, Span span, SharedStep step, std::span<const Passing> parameters) {
  Function& function =
      program.functions.emplace_back(Function{.spelling = std::move(spelling), .span = span, .step = step});
  for (const Passing passing : parameters) function.parameters.push_back({passing});
  return static_cast<int>(program.functions.size()) - 1;
}

}  // namespace frag::lang
