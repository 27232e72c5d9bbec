// Where a rank's threads come from.
#pragma once

#include <functional>
#include <memory>

namespace frag::rt {

/// Where oneTBB's threads join a crew. Whoever runs many crews of one size in turn keeps one: oneTBB frees an arena
/// only after one of its threads has come by, and each that is left makes the next slower.
class Arena {
 public:
  Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  struct State;
  const std::unique_ptr<State> state;
};

struct Crew {
  int size;        ///< With the leader.
  int most_crews;  ///< That this process may run at one time.
  std::function<void()> lead;
  /// For each number from 1 on, once. It may begin late, or on the leader's thread after `dismiss`, but never inside
  /// the work of another member.
  std::function<void(int number)> follow;
  std::function<void()> dismiss;  ///< Makes every `follow` return. Called after `lead`, even if that throws.
  Arena* arena = nullptr;         ///< Null for a new one.
};

/// The calling thread leads. Returns once all members have.
void run_crew(const Crew& crew);

}  // namespace frag::rt
