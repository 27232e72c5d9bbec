// Files that are not what they should be.
#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/text.hpp"
#include "tools/report/report.hpp"
#include "tools/report/tests/trace_text.hpp"

namespace frag::tools::testing {
namespace {

using ::testing::HasSubstr;

std::string error_from(const ReportOptions& options) {
  try {
    report(options);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

void expect_refused(const std::string& text, const std::string& cause) {
  const harness::ScratchFolder folder;
  const std::string input = folder.write("input.json", text);
  const std::string error = error_from({input, folder.write("page.html", "earlier")});
  EXPECT_THAT(error, HasSubstr(input));
  EXPECT_THAT(error, HasSubstr(cause));
  EXPECT_EQ(folder.read("page.html"), "earlier");
}

void expect_refused_with(const std::string& from, const std::string& to, const std::string& cause) {
  expect_refused(harness::replaced(small_trace().text(), from, to), cause);
}

TEST(BadInput, CutAnywhere) {
  for (const std::string& text : {small_trace().text(), small_tuning()}) {
    for (std::size_t length = 1; length < text.size(); length += 13)
      expect_refused(text.substr(0, length), "truncated");
    expect_refused(text.substr(0, text.size() - 1), "truncated");
  }
}

TEST(BadInput, NotJson) {
  expect_refused("", "it is empty");
  expect_refused("<!DOCTYPE html>", "not valid JSON at byte 1");
  expect_refused(small_trace().text() + "{}", "not valid JSON");
  expect_refused(std::string(100'000, '[') + std::string(100'000, ']'), "nested too deeply");
}

TEST(BadInput, SomeoneElsesJson) {
  const std::string events = R"([{"ph":"X","cat":"fragment","pid":"Browser","ts":1,"args":{"after":["x"]}},7,[[]]])";
  expect_refused(events, "a trace, but not one that an mdl-frag program wrote");
  expect_refused(R"({"otherData":3,"traceEvents":)" + events + "}", "a trace, but not one");
  expect_refused(R"({"format":"mdl-frag-stats","version":1})", "--stats");
  for (const char* text : {"{}", "[]", "[1]", "null", "3", R"("text")", R"({"format":7})"}) {
    expect_refused(text, "neither a trace");
  }
}

TEST(BadInput, ANewerVersion) {
  expect_refused_with(R"("version":1)", R"("version":2)", "version 2");
  expect_refused(harness::replaced(small_tuning(), R"("version":1)", R"("version":2)"), "version 2");
}

TEST(BadInput, DamagedTotals) {
  expect_refused_with(R"("ranks":2)", R"("ranks":"two")", "otherData.ranks is missing or not valid");
  expect_refused_with(R"("ranks":2)", R"("ranks":1)", "otherData.messages[0].to is 1, outside 0..0");
  expect_refused_with(R"("source":0)", R"("source":1)", "otherData.statements[0].source is 1, outside -1..0");
  expect_refused_with(R"("rank":1)", R"("rank":0)", "otherData.threads");
  expect_refused_with(R"("threads":[)", R"("threads":[],"was":[)", "otherData.threads");
  expect_refused_with(R"("idle":)", R"("idle":-)", "otherData.threads[0].idle");
  expect_refused_with(R"("sources":[)", R"("sources":[5,)", "otherData.sources[0].path");
  expect_refused_with("traceEvents", "events", "traceEvents is missing");
}

TEST(BadInput, DamagedEvents) {
  expect_refused_with(R"("dur":40)", R"("dur":-40)", R"(has no valid "dur")");
  expect_refused_with(R"("ts":56)", R"("ts":1e300)", R"(has no valid "ts")");
  expect_refused_with(R"("t":3)", R"("t":"three")", R"(has no valid "indices")");
  expect_refused_with(R"("after":[1])", R"("after":[-1])", R"(has no valid "after")");
  expect_refused_with(R"("statement":1,)", "", R"(has no valid "statement")");
}

TEST(BadInput, EventsThatDoNotFitTogether) {
  expect_refused_with(R"("id":2,"after")", R"("id":3,"after")", "the id 3, but ids end at 2");
  expect_refused_with(R"("id":2,"after")", R"("id":1,"after")", "two events have the id 1");
  expect_refused_with(R"("after":[1])", R"("after":[3])", "comes after id 3");
  expect_refused_with(R"("statement":1)", R"("statement":4)", "names statement 4");
  expect_refused_with(R"("pid":1,"tid":0,"ts":56)", R"("pid":2,"tid":0,"ts":56)", "thread 0 of rank 2");
  expect_refused_with(R"("pid":1,"ts":60)", R"("pid":2,"ts":60)", "on rank 2");
  expect_refused_with(R"("after":[])", R"("after":[2])", "cycle");
  expect_refused_with(R"("after":[1])", R"("after":[2])", "cycle, through id 2");
}

TEST(BadInput, Paths) {
  const harness::ScratchFolder folder;
  const std::string trace = folder.write("trace.json", small_trace().text());
  EXPECT_THAT(error_from({folder / "no\x1B.json"}), HasSubstr("no\uFFFD.json: No such file"));
  EXPECT_THAT(error_from({folder.path()}), HasSubstr("holds no checkpoint"));
  EXPECT_THAT(error_from({trace, folder / "no/page.html"}), HasSubstr("cannot write " + folder / "no/page.html"));
  EXPECT_THAT(error_from({trace, folder / "./trace.json"}), HasSubstr("would replace its own input"));
  EXPECT_EQ(folder.read("trace.json"), small_trace().text());
}

}  // namespace
}  // namespace frag::tools::testing
