#include "compiler/server/server.hpp"

#include <unistd.h>

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <utility>

#include "compiler/server/answers.hpp"
#include "compiler/server/reports.hpp"
#include "configuration.hpp"

namespace frag::server {
namespace {

/// What a request is answered with if it has no result.
struct Refusal : std::runtime_error {
  enum Code : std::int16_t {
    parse_error = -32700,
    invalid_request = -32600,
    method_not_found = -32601,
    invalid_params = -32602,
    internal_error = -32603,
    server_not_initialized = -32002,
  };

  Refusal(Code number, const std::string& message) : std::runtime_error(message), code(number) {}

  Code code;
};

/// Null unless the whole path is there.
Json field(const Json& object, const char* path) {
  const Json::json_pointer pointer(path);
  return object.contains(pointer) ? object.at(pointer) : Json();
}

std::vector<std::string> strings(const Json& list) {
  return list.empty() ? std::vector<std::string>() : list.get<std::vector<std::string>>();
}

void notify(const std::string& method, Json parameters) {
  send_message(STDOUT_FILENO, {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(parameters)}});
}

class Server {
 public:
  int run() {
    MessageReader reader;
    do {
      while (const std::optional<Json> message = reader.next()) {
        if (field(*message, "/method") == "exit") return phase_ == Phase::shut_down ? 0 : 1;
        handle(*message);
      }
      reports_.work_until_ready(STDIN_FILENO);
    } while (reader.read_from(STDIN_FILENO));
    return phase_ == Phase::shut_down ? 0 : 1;
  }

 private:
  enum class Phase : std::uint8_t { starting, serving, shut_down };

  void handle(const Json& message) {
    const bool is_notification = field(message, "/method").is_string() && !message.contains("id");
    Json reply = {{"jsonrpc", "2.0"}, {"id", field(message, "/id")}};
    const auto refuse = [&](Refusal::Code code, const char* why) {
      reply["error"] = {{"code", code}, {"message", why}};
    };
    try {
      if (message.is_discarded()) throw Refusal(Refusal::parse_error, "the message is no JSON");
      if (!field(message, "/method").is_string()) throw Refusal(Refusal::invalid_request, "the message has no method");
      if (!is_notification)
        reply["result"] = request(message.at("method"), field(message, "/params"));
      else if (phase_ == Phase::serving)
        notification(message.at("method"), field(message, "/params"));
    } catch (const Refusal& refusal) {
      refuse(refusal.code, refusal.what());
    } catch (const Json::exception& error) {
      refuse(Refusal::invalid_params, error.what());
    } catch (const std::exception& error) {
      refuse(Refusal::internal_error, error.what());
    }
    if (!is_notification)
      send_message(STDOUT_FILENO, reply);
    else if (reply.contains("error"))
      notify("window/logMessage", {{"type", 1}, {"message", reply["error"]["message"]}});
  }

  Json request(const std::string& method, const Json& parameters) {
    if (phase_ == Phase::starting) {
      if (method == "initialize") return initialize(parameters);
      throw Refusal(Refusal::server_not_initialized, "`initialize` must come first");
    }
    if (phase_ == Phase::shut_down) throw Refusal(Refusal::invalid_request, "the server has been shut down");
    if (method == "initialize") throw Refusal(Refusal::invalid_request, "the server is initialized already");
    if (method == "shutdown") {
      phase_ = Phase::shut_down;
      workspace_ = {};
      reports_.files_changed();
      return nullptr;
    }
    if (method != "textDocument/definition" && method != "textDocument/completion" && method != "textDocument/hover")
      throw Refusal(Refusal::method_not_found, "there is no method " + method);

    const std::optional<std::string> key = key_in(parameters);
    if (!key) return nullptr;
    const Json& position = parameters.at("position");
    Answers answers(workspace_, *key, {position.at("line"), position.at("character")});
    if (method == "textDocument/definition") return answers.definition();
    if (method == "textDocument/completion") return answers.completion();
    return answers.hover([&](const std::string& place) { return reports_.remark(*key, place); }, reads_markdown_);
  }

  void notification(const std::string& method, const Json& parameters) {
    if (method == "textDocument/didOpen") {
      const Json& document = parameters.at("textDocument");
      const std::string language = document.at("languageId");
      reports_.text_changed(workspace_.open(document.at("uri"), language, document.at("version"), document.at("text")));
      reports_.files_changed();
    } else if (method == "textDocument/didChange") {
      const std::optional<std::string> key = key_in(parameters);
      const Json& changes = parameters.at("contentChanges");
      if (!key || changes.empty()) return;
      workspace_.change(*key, parameters.at("textDocument").at("version"), changes.back().at("text"));
      reports_.text_changed(*key);
    } else if (method == "textDocument/didClose") {
      if (const std::optional<std::string> key = key_in(parameters)) workspace_.close(*key);
      reports_.files_changed();
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      reports_.files_changed();
    } else if (method == "$/setTrace") {
      reports_.set_tracing(parameters.at("value") != "off");
    }
  }

  Json initialize(const Json& parameters) {
    const Json root_uri = field(parameters, "/rootUri");
    const std::filesystem::path root =
        root_uri.is_string() ? path_of_uri(root_uri.get<std::string>()).value_or("") : "";
    std::vector<std::string> folders = strings(field(parameters, "/initializationOptions/includeFolders"));
    for (std::string& folder : folders) folder = std::filesystem::absolute(root / (folder.empty() ? "." : folder));
    workspace_.configure(folders, strings(field(parameters, "/initializationOptions/macros")));

    const Json formats = field(parameters, "/capabilities/textDocument/hover/contentFormat");
    reads_markdown_ = std::find(formats.begin(), formats.end(), "markdown") != formats.end();
    const Json trace = field(parameters, "/trace");
    reports_.set_tracing(trace.is_string() && trace != "off");
    phase_ = Phase::serving;

    constexpr int kWholeText = 1;
    return {{"serverInfo", {{"name", "mdl-frag-lsp"}, {"version", driver::configuration::kVersion}}},
            {"capabilities",
             {{"textDocumentSync", {{"openClose", true}, {"change", kWholeText}, {"save", true}}},
              {"definitionProvider", true},
              {"hoverProvider", true},
              {"completionProvider", {{"triggerCharacters", Json::array({".", "$"})}}}}}};
  }

  [[nodiscard]] std::optional<std::string> key_in(const Json& parameters) const {
    return workspace_.key_of(parameters.at("textDocument").at("uri"));
  }

  Phase phase_ = Phase::starting;
  bool reads_markdown_ = false;
  Workspace workspace_;
  Reports reports_{workspace_, notify};
};

}  // namespace

int serve() { return Server().run(); }

}  // namespace frag::server
