#include "fragments/saving.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include <frag/detail/value.hpp>
#include <frag/file.hpp>

#include "runtime/output/drafts.hpp"
#include "runtime/values/failure.hpp"

namespace frag {

void fail_writing(const std::string& path, const std::string& reason) {
  rt::fail("cannot write `%s`: %s", path.c_str(), reason.c_str());
}

void require_written(const std::string& path, std::error_code error) {
  if (error) fail_writing(path, error.message());
}

void refuse_unless(const std::function<void()>& check) {
  try {
    check();
  } catch (const rt::Failure& failure) {
    throw rt::Refusal(failure.what());
  }
}

std::string begin_draft(const std::string& path) {
  std::string draft;
  require_written(path, create_draft(path, draft));
  rt::adopt_draft(draft.c_str());
  return draft;
}

PartWriter::PartWriter(std::string path, const std::string& draft) : path_(std::move(path)) {
  require_written(path_, draft_.open(draft));
}

// Messages move between pieces, so that a slow disk does not hold up other ranks.
void PartWriter::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  constexpr std::size_t kPieceBytes = std::size_t{8} << 20;
  for (std::size_t done = 0; done < bytes.size(); done += kPieceBytes) {
    require_written(path_,
                    draft_.write(offset + done, bytes.subspan(done, std::min(bytes.size() - done, kPieceBytes))));
    if (bytes.size() > kRoom / 2) rt::progress();
  }
}

std::byte* PartWriter::room_at(std::uint64_t offset, std::size_t size) {
  if (offset != offset_ + used_ || used_ + size > kRoom) {
    flush();
    offset_ = offset;
  }
  if (buffer_.size() < used_ + size) buffer_.resize(used_ + size);
  return buffer_.data() + std::exchange(used_, used_ + size);
}

void PartWriter::flush() { write(offset_, std::span(buffer_).first(std::exchange(used_, 0))); }

void PartWriter::finish() {
  flush();
  require_written(path_, draft_.close());
}

void commit_draft(const std::string& draft, const std::string& path) {
  if (!rt::publish_in_order(draft.c_str(), path.c_str())) require_written(path, publish_draft(draft, path));
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  require_written(path_, check_target(path_));
  auto draft = std::make_unique<DraftStream>();
  require_written(path_, draft->open(path_));
  draft_ = draft.release();
}

OutputFile::~OutputFile() { delete draft_; }

std::FILE* OutputFile::stream() const {
  if (draft_->stream() == nullptr) fail_writing(path_, "`commit` has already been called");
  return draft_->stream();
}

void OutputFile::commit() {
  std::fflush(stream());
  std::string draft;
  require_written(path_, draft_->finish(draft));
  commit_draft(draft, path_);
}

}  // namespace frag
