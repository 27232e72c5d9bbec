#include "runtime/formats/capture_file.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/formats/description.hpp"
#include "runtime/parameters/arguments.hpp"
#include "runtime/values/image.hpp"
#include "runtime/values/objects.hpp"

namespace frag::rt {
namespace {

constexpr int kNewestCaptureVersion = 1;
constexpr std::string_view kCaptureStart =
    "\x66"
    "format\x70"
    "mdl-frag-capture";  // After the head of the map.

// In the order of their enumerations.
constexpr std::array<std::string_view, 8> kValueKinds{"unset",  "absent", "int", "real",
                                                      "string", "block",  "set", "object"};
constexpr std::array<std::string_view, 6> kElementKinds{"bytes",    "structure", "signed",
                                                        "unsigned", "floating",  "complex"};

template <class Kind, std::size_t kCount>
Kind kind_named(const std::array<std::string_view, kCount>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::invalid_argument("`" + name + "` is no kind");
  return static_cast<Kind>(found - names.begin());
}

Json slot_json(const Value& value) {
  Json json{{"kind", kValueKinds.at(static_cast<std::size_t>(value.kind()))}};
  if (value.kind() == Value::Kind::integer) json["value"] = value.integer();
  if (value.kind() == Value::Kind::real) json["bits"] = std::bit_cast<std::uint64_t>(value.real());
  if (value.kind() == Value::Kind::set) {
    Json& members = json["members"] = Json::array();
    for (const Value& member : std::span(value.members(), value.member_count())) members.push_back(slot_json(member));
  } else if (value.kind() == Value::Kind::object) {
    const Value image = image_of(value);
    const ImageParts parts = whole_parts_of(image);
    json["type"] = parts.type;
    json["data"] = Json::binary(std::vector<std::uint8_t>(parts.bytes.begin(), parts.bytes.end()));
  } else if (value.has_buffer()) {
    Buffer& buffer = value.buffer();
    const auto* const data = reinterpret_cast<const std::uint8_t*>(buffer.data());
    json["element"] = kElementKinds.at(static_cast<std::size_t>(buffer.element.kind));
    json["element_bytes"] = buffer.element.size;
    json["data"] = Json::binary({data, data + buffer.size - (value.kind() == Value::Kind::string ? 1 : 0)});
  }
  return json;
}

Value slot_in(const Json& json) {
  const auto kind = kind_named<Value::Kind>(kValueKinds, json.at("kind"));
  if (kind == Value::Kind::unset) return {};
  if (kind == Value::Kind::absent) return Value::absent();
  if (kind == Value::Kind::integer) return Value(json.at("value").get<Int>());
  if (kind == Value::Kind::real) return Value(std::bit_cast<double>(json.at("bits").get<std::uint64_t>()));
  if (kind == Value::Kind::set) {
    Value set = Value::set(json.at("members").size());
    std::transform(json.at("members").begin(), json.at("members").end(), set.members(), slot_in);
    return set;
  }
  const Json::binary_t& data = json.at("data").get_binary();
  const std::string_view bytes(reinterpret_cast<const char*>(data.data()), data.size());
  if (kind == Value::Kind::string) return Value::string(bytes.data(), bytes.size());
  if (kind == Value::Kind::object)
    return object_from(make_image({json.at("type").get<std::string>(), bytes.size(), bytes}));
  const ElementType element{kind_named<ElementKind>(kElementKinds, json.at("element")), json.at("element_bytes")};
  if (element.size == 0 || data.size() % element.size != 0)
    throw std::invalid_argument("a block has no whole number of elements");
  Value block = Value::block(data.size() / element.size, element);
  std::ranges::copy(data, reinterpret_cast<std::uint8_t*>(block.buffer().data()));
  return block;
}

Capture::Output output_in(const Json& json, const std::vector<Value>& slots) {
  Capture::Output output{json.at("slot"), json.at("member"), json.at("element")};
  const Value& slot = slots.at(output.slot);
  if (output.member >= 0 &&
      (slot.kind() != Value::Kind::set || std::cmp_greater_equal(output.member, slot.member_count())))
    throw std::invalid_argument("an output lies outside its set");
  return output;
}

}  // namespace

std::string capture_bytes(const Capture& capture) {
  Json json{{"format", "mdl-frag-capture"}, {"version", kNewestCaptureVersion},
            {"program", capture.program},   {"signature", capture.signature},
            {"place", capture.place},       {"fragment", capture.fragment},
            {"outputs", Json::array()},     {"slots", Json::array()}};
  for (const auto& [slot, member, element] : capture.outputs)
    json["outputs"].push_back({{"slot", slot}, {"member", member}, {"element", element}});
  for (const Value& slot : capture.slots) json["slots"].push_back(slot_json(slot));
  for (const KnownParameter& parameter : capture.parameters)
    json["parameters"].push_back({{"name", parameter.name}, {"value", slot_json(parameter.value)}});
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

Capture parse_capture(const std::string& path, const std::string& bytes) {
  const auto refusal = [&](std::string_view cause) {
    return UsageError(fmt::format("cannot replay `{}`: {}", path, cause));
  };
  if (bytes.empty() || !std::string_view(bytes).substr(1).starts_with(kCaptureStart))
    throw refusal("it is not a file of --capture");
  try {
    const Json json = Json::from_cbor(bytes);
    if (const int version = json.at("version"); version > kNewestCaptureVersion)
      throw refusal(fmt::format("its format is version {}; build the program with a newer mdl-fragc", version));
    Capture capture{json.at("program"), json.at("signature"), json.at("place"), json.at("fragment")};
    for (const Json& slot : json.at("slots")) capture.slots.push_back(slot_in(slot));
    for (const Json& output : json.at("outputs")) capture.outputs.push_back(output_in(output, capture.slots));
    for (const Json& parameter : json.value("parameters", Json::array()))
      capture.parameters.push_back({parameter.at("name"), slot_in(parameter.at("value"))});
    return capture;
  } catch (const UsageError&) {
    throw;
  } catch (const Json::parse_error& error) {
    throw refusal(error.byte > bytes.size() ? "it ends too early"
                                            : fmt::format("it is damaged at byte {}", error.byte));
  } catch (const std::exception& error) {
    throw refusal(fmt::format("it is damaged: {}", error.what()));
  }
}

}  // namespace frag::rt
