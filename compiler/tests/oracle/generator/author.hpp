// Writes one random program.
//
// The one idea is `define`: emit statements that write every cell of an array exactly once, reading only arrays that
// are already defined. It picks a way to do so at random (a loop, a chain, two halves, a sub...), and each way calls
// `define` for the smaller arrays that remain. Every integer is a `Term`, whose interval keeps reads inside their
// arrays. A block's statements are shuffled at the end, since their order means nothing.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/tests/oracle/generator/generator.hpp"
#include "compiler/tests/oracle/generator/term.hpp"

namespace frag::oracle {

/// The file has a parameter `nK` of value K for each K from 1 to this.
inline constexpr Int kLargestParameter = 8;

/// A number is a small integer, never negative. All blocks of a program have one length; a piece is a slice of one.
enum class Shape : std::uint8_t { number, block, piece };

/// Data fragments of one name. Each index is one expression or a whole range, which is called open.
struct Array {
  std::string name;
  std::vector<Term> indices;
  Shape shape = Shape::number;

  [[nodiscard]] std::vector<int> open_positions() const;
  [[nodiscard]] Int volume() const;
  [[nodiscard]] Array at(int position, Term index) const;
  /// Of an array with no open index.
  [[nodiscard]] std::string text() const;
};

/// A block that is being written.
struct Draft {
  Draft* parent = nullptr;
  std::optional<Term> counter;
  /// For each name and number of indices, the next unused first index; negative where one array has them all.
  std::map<std::string, std::map<std::size_t, Int>> names;
  std::map<Int, Term> constants;  ///< Data fragments of known value.
  std::vector<std::string> statements;
};

/// What a statement may use. The newest come last.
struct Scope {
  Draft* draft = nullptr;
  std::vector<Array> arrays;
  std::vector<Term> terms;  ///< Counters and value parameters.
  Int runs = 1;             ///< At most how often the block runs.
  int depth = 0;

  [[nodiscard]] Scope with(Array array) const;
};

/// What is left to do for one step of a field.
struct Update {
  Array target;
  std::vector<Array> sources;  ///< At least two. The first is an earlier step, as a rule of the same field.
  std::optional<Array> lists;  ///< Of neighbours, for each column.
  Term time;
  Term alarm;  ///< 1 where it is to fail.
  std::vector<Term> columns;
  int wrappings = 0;
};

class Author {
 public:
  Author(int seed, Family family);

  /// The subs of the program, of which `pSEED` is the entry.
  std::string write();

 private:
  using Filler = std::function<void(Scope&)>;
  using LoopFiller = std::function<void(Scope&, const Term& counter)>;
  struct Option {
    int weight;
    std::function<void()> action;
  };
  struct Interface;
  struct Field;
  struct Simulation;

  // author.cpp: chance, names and blocks.
  Int between(Int low, Int high);
  bool chance(int percent) { return between(0, 99) < percent; }
  template <class T>
  T one_of(const std::vector<T>& items) {
    return items[between(0, std::ssize(items) - 1)];
  }
  void choose(std::initializer_list<Option> options);
  /// The weight for an option that makes the program longer: 0 once it is long or deep enough.
  [[nodiscard]] int if_room(const Scope& scope, int weight) const;
  std::string identifier(std::string_view stem);
  Array declare(const Scope& scope, std::vector<Term> ranges, Shape shape);
  Array declare_cell(const Scope& scope, Shape shape = Shape::number) { return declare(scope, {}, shape); }
  template <class... Parts>
  void emit(const Scope& scope, fmt::format_string<Parts...> format, Parts&&... parts) {
    scope.draft->statements.push_back(fmt::format(format, std::forward<Parts>(parts)...));
    --statements_left_;
  }
  std::string block(Scope scope, const Filler& fill, const std::optional<Term>& counter = {});
  void loop(const Scope& scope, const Term& first, const Term& last, const LoopFiller& fill);
  void loop(const Scope& scope, const Term& range, const LoopFiller& fill);
  void for_loop(const Scope& scope, const Term& range, const LoopFiller& fill);

  // reads.cpp: indices and arguments.
  Term known(const Scope& scope, Int value);
  Term some_term(const Scope& scope);
  Term data_term(const Scope& scope, Int count);
  Term inexact_index(const Scope& scope, const Term& i, const Term& j);
  Term wild_index(const Scope& scope, const Term& range);
  Term fit(const Scope& scope, const Term& term, const Term& range);
  Array some_array(const Scope& scope, std::optional<Shape> shape);
  Array some_cell(const Scope& scope, Array array);
  std::string read(const Scope& scope, Shape shape);
  std::string slice(const Scope& scope);
  std::string argument(const Scope& scope, const Array& array);
  std::string argument(const Scope& scope);
  std::string members(const Scope& scope, const Array& array, std::string_view suffix, bool may_be_empty);
  std::string salt(const Scope& scope);
  std::string condition(const Scope& scope);
  std::string locator(const Scope& scope);

  // cells.cpp: statements that write one data fragment.
  void define_number(const Scope& scope, const std::string& target);
  void define_block(const Scope& scope, const std::string& target);
  void define_cell(const Scope& scope, const Array& target);
  void call_mix(const Scope& scope, const std::string& target, const std::string& signal = "");
  void take_over_and_look_back(const Scope& scope, const std::string& target);

  // arrays.cpp: ways to write a whole array.
  void define(Scope scope, const Array& target);
  void define_by_branches(const Scope& scope, const Array& target);
  void define_by_map(const Scope& scope, const Array& target, int position);
  void define_by_halves(const Scope& scope, const Array& target, int position);
  void define_by_tiles(const Scope& scope, const Array& target, int position);
  void define_by_chain(const Scope& scope, const Array& target, int position);
  void define_by_history(const Scope& scope, const Array& target, int position);

  // subs.cpp: ways that go through a sub.
  void define_by_sub(const Scope& scope, const Array& target);
  void define_by_bisection(const Scope& scope, const Array& target, int position);
  void define_by_recursion(const Scope& scope, const Array& target);
  void define_by_growing_name(const Scope& scope, const Array& target);
  void update_by_sub(const Scope& scope, const Update& update);
  void call_twice(const Scope& scope, const std::function<void(Scope&, const Array& result)>& fill);
  Array pass(Interface& interface, const Array& array);
  void add_sub(const Interface& interface, const std::string& body);

  // stages.cpp: new arrays for later statements to read.
  void add_stage(Scope& scope);
  std::vector<Term> some_ranges(Int runs);
  Shape some_shape();
  Term time_range(const Scope& scope);
  void add_sweeps(Scope& scope);
  void add_convergence(Scope& scope);
  void add_siblings(Scope& scope);
  void add_butterfly(Scope& scope);
  void add_side_outputs(Scope& scope);
  void add_signalled(Scope& scope);
  void add_aside(const Scope& scope);
  void report(const Scope& scope, const Array& array);

  // time_loops.cpp: loops that can be recorded.
  void add_simulations(Scope& scope);
  void add_simulation(Scope& scope);
  Simulation set_up_simulation(Scope& scope);
  Shape field_shape();
  void add_time_step(Scope& scope, const Simulation& simulation, const Term& t);
  std::string run_ahead();
  void add_tripwire(const Scope& scope, const std::string& test);
  void read_results(Scope& scope, const Simulation& simulation, const Term& end);

  // updates.cpp: their statements.
  void add_update(const Scope& scope, Update update);
  void update_by_branches(const Scope& scope, const Update& update);
  void update_set(const Scope& scope, const Update& update, int position);
  void update_cell(const Scope& scope, const Update& update);
  void update_through_trap(const Scope& scope, Update update);
  Array neighbour(const Scope& scope, const Update& update, Array source, Int reach = 1);
  std::string operand(const Scope& scope, const Update& update, Array source);
  std::string operands(const Scope& scope, const Update& update, const Array& source, bool may_be_empty);
  std::string step_salt(const Scope& scope, const Update& update);

  // effects.cpp: files, and failures that a parameter switches on.
  void save(const Scope& scope, const Array& array);
  std::string trap_condition(const Scope& scope);
  void define_through_trap(const Scope& scope, const std::string& target);

  int seed_;
  bool recorded_;
  bool simulates_;
  std::mt19937_64 random_;
  int statements_left_ = 0;
  int identifiers_ = 0;
  int traps_ = 0;
  int saves_ = 0;
  std::string subs_;

  // The program's habits. Each is absent from most programs, so that it does not mask what happens without it.
  std::vector<Term> ranges_;  ///< Few, so that loops and arrays often match.
  Int block_length_ = 0;
  bool irregular_ = false;  ///< May use what needs the general path: indices from data, and recursion.
  bool inexact_ = false;    ///< May use indices whose readers only a table can find, and lists.
  bool counts_from_data_ = false;
  bool located_ = false;
  bool placed_ = false;
  bool prioritised_ = false;
  bool impure_ = false;
  bool shares_names_ = false;
};

}  // namespace frag::oracle
