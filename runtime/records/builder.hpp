// Makes a record from the regions of one period of iterations that has just run.
//
// Inputs find their writers by the keys of their elements. For those that are not this worker's, it asks the workers
// from which values came meanwhile, and that subscribes it to them.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "runtime/dataflow/unfolder.hpp"
#include "runtime/records/record.hpp"

namespace frag::rt {

class RecordBuilder {
 public:
  /// The `frames` are those of one period of the loop, in their order.
  RecordBuilder(Unfolder& unfolder, Timings& timings, Loop& loop, std::vector<std::unique_ptr<Frames>> frames);

  /// False if the iteration has something that a record cannot hold. Then nothing else may be called.
  [[nodiscard]] bool is_sound() const { return is_sound_; }

  /// For the other workers. Empty if all writers are here.
  [[nodiscard]] std::vector<Int> questions() const;
  /// Also after `finish`, until the first replay.
  std::vector<Int> answer(int asker, std::span<const Int> questions);
  void take_answers(int writer, std::span<const Int> answers);

  /// Null if some input has no writer in the record of any worker.
  std::shared_ptr<Record> finish();

 private:
  struct Writer {
    int output;
    int distance;
  };
  /// An element, or a slice of one.
  struct Question {
    Key element;
    Int is_cut, first, last;

    friend auto operator<=>(const Question&, const Question&) = default;  // NOLINT(modernize-use-nullptr)
  };
  struct Read {
    NodeState* node;
    int phase;  ///< Into `Record::frames`.
    int access;
    Int member;  ///< From 0.
    Key element = 0;
    bool is_constant = false;
    int supply = -1;
    int distance = 0;
  };
  struct Step {
    NodeState* node;
    int phase;
    std::vector<int> reads;  ///< Its own, and then those of the gates around it.
    int first_output;
    int end_of_outputs;
    bool is_under_varying_call;
    Column column;
  };
  /// Of a region.
  struct Place {
    int phase;
    std::vector<int> gate_reads;
    bool is_under_varying_call = false;
    Column column;
  };

  void survey(Region& region, const Place& place);
  void survey_branch(Branch& branch, Place place);
  std::vector<int> add_reads(NodeState& node, int phase);
  void add_step(NodeState& node, std::vector<int> reads, const Place& place);
  void find_elements(int distance);
  [[nodiscard]] int steps_needed(const Element& element, int phase) const;
  [[nodiscard]] Question question_of(const Read& read) const;
  Tap& tap_of(int output, const Question& question);
  void match_reads();

  void add_inlets();
  void add_operation(const Step& step, std::vector<std::vector<Use>>& uses);
  void add_supplies(const std::vector<std::vector<Use>>& uses);

  Unfolder& unfolder_;
  Timings& timings_;
  const Loop& loop_;
  std::shared_ptr<Record> record_;
  bool is_sound_ = true;
  std::vector<Step> steps_;
  std::vector<Read> reads_;
  std::unordered_map<Key, Writer> writers_;
  std::map<Question, std::vector<int>> unanswered_;  ///< With the reads that ask each.
  std::map<Question, std::size_t> taps_;             ///< Each one's place at its output, which stands for the element.
  int supply_count_ = 0;
  int channel_count_ = 0;
};

}  // namespace frag::rt
