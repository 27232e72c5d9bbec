#include "runtime/program/sockets.hpp"

#include <fmt/format.h>

#include "runtime/medley/foreign/client.hpp"
#include "runtime/medley/foreign/server.hpp"

namespace frag::rt {

Sockets::Sockets(const Program& program, const Process& process) : program_(program), process_(process) {}

Sockets::~Sockets() = default;

void Sockets::check(const Options& options, int ranks) const {
  const bool is_foreign = process_.opening != nullptr && process_.opening->foreign_task >= 0;
  if (options.open_path && (process_.opening == nullptr || is_foreign))
    throw UsageError("--open is for a program of MeDLey tasks in C++ whose specification has a foreign task");
  if (options.attach_path && !is_foreign)
    throw UsageError("--attach is for a foreign task, which `mdl-fragc --foreign TASK` builds");
  if (is_foreign && !options.attach_path && !options.describe)
    throw UsageError("a foreign task needs --attach SOCKET, of a program that was started with --open SOCKET");
  if (is_foreign && ranks > 1) throw UsageError("a foreign task runs as one process; start it without a launcher");
}

std::string Sockets::attach(const std::string& path, std::vector<std::string>& words) {
  try {
    client_ = std::make_unique<medley::Client>(path, *process_.opening);
  } catch (const std::runtime_error& error) {
    return fmt::format("cannot attach to `{}`: {}", path, error.what());
  }
  words.insert(words.begin(), client_->words().begin(), client_->words().end());  // The last word for a name wins.
  opened_.emplace(program_, *process_.opening, medley::Outside{.client = client_.get()});
  return "";
}

std::string Sockets::open(const Options& options, const Context& context, bool is_first_rank) {
  std::vector<std::string> words;
  for (const Value* next = context.parameters; const ParameterInfo& parameter : program_.parameters.parameters) {
    const Value& value = *next++;
    if (parameter.role == ParameterInfo::Role::constant) continue;
    words.push_back(fmt::format("{}={}", parameter.name, value.has_buffer() ? value.text() : spell(value)));
  }
  const medley::Terms terms{context.ranks, context.workers, context.cache_bytes, options.open_backlog};
  // Not through the console, which belongs to the worker that prints.
  const auto warn = [this](const std::string& text) {
    std::fprintf(process_.err, "%s: warning: %s\n", process_.name.c_str(), text.c_str());
  };
  try {
    if (is_first_rank)
      server_ = std::make_unique<medley::Server>(*options.open_path, *process_.opening, terms, words, warn);
  } catch (const std::runtime_error& error) {
    return fmt::format("cannot open `{}`: {}", *options.open_path, error.what());
  }
  opened_.emplace(program_, *process_.opening, medley::Outside{.is_open = true, .server = server_.get()});
  return "";
}

Context Sockets::facts_for_parameters(const Context& own) const {
  if (!client_) return own;
  const medley::Terms& terms = client_->terms();
  return {.ranks = terms.ranks, .workers = terms.workers, .cache_bytes = terms.cache_bytes};
}

void Sockets::close(bool has_succeeded) {
  if (server_ && has_succeeded) server_->note_success();
  server_.reset();
  client_.reset();
}

}  // namespace frag::rt
