#include "runtime/checkpoints/chunks.hpp"

#include <array>
#include <span>

#include "runtime/values/image.hpp"
#include "runtime/values/objects.hpp"
#include "runtime/values/wire.hpp"

namespace frag::rt::checkpoints {
namespace {

using Kind = Value::Kind;

/// So that the work of one worker can be dealt to many.
constexpr std::uint64_t kChunkBytes = std::uint64_t{4} << 20;

class ChunkReader {
 public:
  ChunkReader(const std::filesystem::path& checkpoint, const checkpoint::Chunk& chunk)
      : file_(checkpoint::Folder::data_file(checkpoint, chunk.rank), PlainFile::Mode::read), left_(chunk.bytes) {
    file_.seek(chunk.offset);
  }

  [[nodiscard]] bool at_end() const { return left_ == 0; }

  SavedElement element() {
    SavedElement element{number<int>(), number<int>(), number<int>()};
    element.indices.resize(number<std::size_t>());
    for (Int& index : element.indices) index = number();
    element.value = value();
    return element;
  }

 private:
  void get(void* bytes, std::size_t count) {
    if (count > left_) fail("a checkpoint has changed while it was read");
    file_.read(bytes, count);
    left_ -= count;
  }

  template <class T = Int>
  T number() {
    std::array<std::byte, kMostBytesOfANumber + 1> bytes{};
    std::size_t count = 0;
    do {
      get(&bytes[count], 1);
    } while (bytes[count] >= std::byte{128} && ++count < kMostBytesOfANumber);
    const std::byte* next = bytes.data();
    return get_number<T>(next);
  }

  template <class T>
  Value scalar() {
    T item{};
    get(&item, sizeof item);
    return Value(item);
  }

  Value value() {
    const auto kind = number<Kind>();
    if (kind == Kind::integer) return scalar<Int>();
    if (kind == Kind::real) return scalar<double>();
    if (kind == Kind::object) return object_from(value());
    if (kind == Kind::set) {
      Value set = Value::set(number<std::size_t>());
      for (Value& member : std::span(set.members(), set.member_count())) member = value();
      return set;
    }
    if (kind < Kind::string) return kind == Kind::absent ? Value::absent() : Value();
    const ElementType type{number<ElementKind>(), number<std::uint32_t>(), number<Makeup>()};
    Value block = Value::uninitialised(kind, number<std::size_t>(), type);
    get(block.buffer().data(), block.buffer().size);
    return block;
  }

  PlainFile file_;
  std::uint64_t left_;
};

}  // namespace

void ChunkWriter::begin(const checkpoint::Path& owner, bool may_be_dealt) {
  checkpoint::Chunk next{.owner = owner, .rank = rank_, .offset = size_};
  end_chunk();
  chunks_.push_back(std::move(next));
  may_be_dealt_ = may_be_dealt;
}

void ChunkWriter::end_chunk() {
  if (chunks_.empty()) return;
  chunks_.back().bytes = size_ - chunks_.back().offset;
  chunks_.back().checksum = checksum_.take();
}

std::uint64_t ChunkWriter::add(const SavedElement& element) {
  if (may_be_dealt_ && size_ - chunks_.back().offset >= kChunkBytes) begin(chunks_.back().owner, true);
  const std::uint64_t start = size_;
  for (const Int number :
       {Int{element.name}, Int{element.statement}, Int{element.scope_depth}, std::ssize(element.indices)})
    put_number(number);
  for (const Int index : element.indices) put_number(index);
  put_value(element.value);
  return size_ - start;
}

std::vector<checkpoint::Chunk> ChunkWriter::finish() {
  end_chunk();
  if (file_) file_->sync();
  return std::move(chunks_);
}

void ChunkWriter::put(const void* bytes, std::size_t count) {
  constexpr std::size_t kStaysInTheCache = std::size_t{256} << 10;
  if (!file_) file_.emplace(path_, PlainFile::Mode::write);
  for (std::size_t done = 0, piece = 0; done < count; done += piece) {
    piece = std::min(count - done, kStaysInTheCache);
    checksum_.add(static_cast<const std::byte*>(bytes) + done, piece);
    file_->write(static_cast<const std::byte*>(bytes) + done, piece);
  }
  size_ += count;
}

void ChunkWriter::put_number(Int number) {
  std::array<std::byte, kMostBytesOfANumber> bytes{};
  std::byte* end = bytes.data();
  rt::put_number(end, number);
  put(bytes.data(), end - bytes.data());
}

void ChunkWriter::put_value(const Value& value) {
  put_number(static_cast<Int>(value.kind()));
  if (value.kind() == Kind::integer) return put(&value.integer(), sizeof(Int));
  if (value.kind() == Kind::real) return put(&value.real(), sizeof(double));
  if (!value.has_buffer()) return;
  if (value.kind() == Kind::object) {
    const Value image = image_of(value);
    whole_parts_of(image);
    return put_value(image);
  }
  if (value.kind() == Kind::set) {
    put_number(static_cast<Int>(value.member_count()));
    for (const Value& member : std::span(value.members(), value.member_count())) put_value(member);
    return;
  }
  const Buffer& buffer = value.buffer();
  for (const Int number : {static_cast<Int>(buffer.element.kind), Int{buffer.element.size},
                           static_cast<Int>(buffer.element.makeup), static_cast<Int>(buffer.size)})
    put_number(number);
  put(buffer.data(), buffer.size);
}

void read_chunk(const std::filesystem::path& checkpoint, const checkpoint::Chunk& chunk,
                const std::function<void(const SavedElement&)>& take) {
  if (chunk.bytes == 0) return;
  for (ChunkReader reader(checkpoint, chunk); !reader.at_end();) take(reader.element());
}

}  // namespace frag::rt::checkpoints
