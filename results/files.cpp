#include "results/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include "results/errors.hpp"

namespace locklab {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::ignore = std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void cannot(std::string_view verb, const fs::path& file, int error) {
  throw BadInput(fmt::format("{}: cannot {} it: {}", file.string(), verb, std::generic_category().message(error)));
}

}  // namespace

std::string read_file(const fs::path& file) {
  const File stream(std::fopen(file.c_str(), "rb"));
  if (!stream) cannot("read", file, errno);
  std::string content;
  std::array<char, 1U << 16U> chunk{};
  while (const size_t size = std::fread(chunk.data(), 1, chunk.size(), stream.get())) {
    content.append(chunk.data(), size);
    if (content.size() > kLargestFileMb << 20U) {
      throw BadInput(fmt::format("{}: larger than the limit of {} MB", file.string(), kLargestFileMb));
    }
  }
  if (std::ferror(stream.get()) != 0) cannot("read", file, errno);
  return content;
}

void check_writable(const fs::path& file) {
  if (access(fs::absolute(file).parent_path().c_str(), W_OK) != 0) cannot("write", file, errno);
  if (fs::exists(file) && !fs::is_regular_file(file)) throw BadInput(file.string() + ": not a plain file");
}

void write_file(const fs::path& file, std::string_view content) {
  check_writable(file);
  const fs::path target = fs::weakly_canonical(file);
  const fs::path draft = fmt::format("{}.{}.tmp", target.string(), getpid());
  // A draft with no name goes with the process, however that ends. Network file systems cannot make one.
  const int nameless = open(fs::absolute(target).parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  const File stream(nameless >= 0 ? fdopen(nameless, "wb") : std::fopen(draft.c_str(), "wbx"));
  if (!stream) cannot("write", file, errno);
  const std::string open_draft = fmt::format("/proc/self/fd/{}", fileno(stream.get()));
  if (fs::exists(target)) fs::permissions(open_draft, fs::status(target).permissions());
  const bool is_written =
      std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
      std::fflush(stream.get()) == 0 && fsync(fileno(stream.get())) == 0 &&
      (nameless < 0 || linkat(AT_FDCWD, open_draft.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0) &&
      std::rename(draft.c_str(), target.c_str()) == 0;
  if (is_written) return;
  const int error = errno;
  fs::remove(draft);
  cannot("write", file, error);
}

}  // namespace locklab
