// The functions of <frag/library.h>. A host may get each from any copy of the runtime.
#include <cstdlib>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/library/ports.hpp"
#include "runtime/library/session.hpp"
#include "runtime/library/status.hpp"

using frag::rt::CallOptions;
using frag::rt::HostsCommunicator;
using frag::rt::Session;
using frag::rt::status_of;

namespace {

template <class Communicator>
frag_status create(const Communicator& communicator, int threads, frag_session** session, char** message) {
  *session = nullptr;
  return status_of(message, [&] { *session = new frag_session(communicator(), threads); });
}

}  // namespace

frag_status frag_session_create(int threads, frag_session** session, char** message) {
  return create([] { return nullptr; }, threads, session, message);
}

frag_status frag_session_create_at(const void* communicator, int threads, frag_session** session, char** message) {
  return create([&] { return HostsCommunicator::at(communicator); }, threads, session, message);
}

frag_status frag_session_create_by_handle(int communicator, int threads, frag_session** session, char** message) {
  return create([&] { return HostsCommunicator::by_handle(communicator); }, threads, session, message);
}

void frag_session_destroy(frag_session* session) { delete session; }

int frag_session_rank(const frag_session* session) { return session != nullptr ? session->rank() : 0; }

int frag_session_ranks(const frag_session* session) {
  return session != nullptr ? static_cast<int>(session->context().ranks) : 0;
}

int frag_session_threads(const frag_session* session) {
  return session != nullptr ? static_cast<int>(session->context().workers) : 0;
}

frag_range frag_session_share_of(const frag_session* session, int64_t blocks) {
  return session != nullptr ? session->share_of(blocks) : frag_range{0, 0};
}

frag_status frag_session_set_options(frag_session* session, int count, const char* const* words, char** message) {
  return status_of(message, [&] {
    const Session::Turn turn(Session::of(session));
    const std::vector<std::string> given(words, words + std::max(count, 0));
    session->agree(fmt::format("set_options({})", fmt::join(given, " ")), "");
    session->options = CallOptions(given, *session->engine().transport);
  });
}

void frag_session_set_stop_check(frag_session* session, int (*wants_to_stop)(void* data), void* data) {
  session->wants_to_stop = wants_to_stop;
  session->stop_data = data;
}

void frag_session_decline(frag_session* session, const char* reason) {
  char* message = nullptr;
  status_of(&message, [&] {
    const Session::Turn turn(Session::of(session));
    session->agree("", *reason != '\0' ? reason : "it gives no reason");
  });
  std::free(message);
}

void frag_release(frag_owner* owner) {
  if (owner != nullptr) owner->release(owner);
}

void frag_free_blocks(void* blocks, int64_t count) {
  for (const frag_any_block& block : std::span(static_cast<frag_any_block*>(blocks), count)) frag_release(block.owner);
  std::free(blocks);
}
