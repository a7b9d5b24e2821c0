#include "support/files.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include "support/error.h"

namespace weald {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

[[noreturn]] void fail(const char* what, const fs::path& path) {
  throw fs::filesystem_error(what, path, std::error_code(errno, std::generic_category()));
}

}  // namespace

std::string read_file(const fs::path& path, size_t limit) {
  std::string bytes(std::min<size_t>(fs::file_size(path), limit), '\0');
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail("cannot open", path);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) fail("cannot read", path);
  return bytes;
}

void replace_file(const fs::path& path, std::string_view bytes) {
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::file_status earlier = fs::status(target);
  if (fs::exists(earlier) && !fs::is_regular_file(earlier)) {
    refuse("cannot save to ", path, ": it is not a regular file");
  }
  if (fs::exists(earlier) && access(target.c_str(), W_OK) != 0) fail("cannot write", path);
  const fs::path draft =
      target.parent_path() / (".weald-" + std::to_string(std::random_device()()));
  const File file(std::fopen(draft.c_str(), "wbx"));
  if (!file) fail("cannot write", path);
  try {
    if (fs::exists(earlier)) fs::permissions(draft, earlier.permissions());
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) {
      fail("cannot write", path);
    }
    fs::rename(draft, target);
  } catch (...) {
    std::remove(draft.c_str());
    throw;
  }
}

}  // namespace weald
