#include "support/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <deque>
#include <memory>
#include <random>
#include <tuple>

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

// Removes a file, unless it has been told to forget it.
struct Remover {
  ~Remover() {
    if (!path.empty()) std::remove(path.c_str());
  }
  fs::path path;
};

// weakly_canonical stops at a link that leads nowhere.
fs::path follow_links(const fs::path& path) {
  constexpr int kMostLinks = 40;  // as Linux has it
  fs::path target = fs::weakly_canonical(fs::absolute(path));
  for (int links = 0; links < kMostLinks && fs::is_symlink(target); ++links)
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
  if (fs::is_symlink(target)) refuse("cannot save to ", path, ": its links form a loop");
  return target;
}

// Only root may give a file to another user, but anyone may give it to a group of their own.
void copy_owner(const fs::path& earlier, int file) {
  struct stat facts = {};
  if (stat(earlier.c_str(), &facts) != 0) fail("cannot write", earlier);
  std::ignore = fchown(file, static_cast<uid_t>(-1), facts.st_gid);
  std::ignore = fchown(file, facts.st_uid, static_cast<gid_t>(-1));
}

// A file's new bytes, written beside it.
class Draft {
 public:
  Draft(const fs::path& path, std::string_view bytes) : target_(follow_links(path)) {
    const fs::file_status earlier = fs::status(target_);
    if (fs::exists(earlier) && !fs::is_regular_file(earlier)) {
      refuse("cannot save to ", path, ": it is not a regular file");
    }
    if (fs::exists(earlier) && access(target_.c_str(), W_OK) != 0) fail("cannot write", path);
    const fs::path draft =
        target_.parent_path() / (".weald-" + std::to_string(std::random_device()()));
    const File file(std::fopen(draft.c_str(), "wbx"));
    if (!file) fail("cannot write", path);
    draft_.path = draft;
    if (fs::exists(earlier)) {
      fs::permissions(draft, earlier.permissions());
      copy_owner(target_, fileno(file.get()));
    }
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) {
      fail("cannot write", path);
    }
  }

  void publish() {
    fs::rename(draft_.path, target_);
    draft_.path.clear();
  }

 private:
  fs::path target_;
  Remover draft_;
};

}  // namespace

std::string read_file(const fs::path& path, size_t limit) {
  std::string bytes(std::min<size_t>(fs::file_size(path), limit), '\0');
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail("cannot open", path);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) fail("cannot read", path);
  return bytes;
}

void replace_file(const fs::path& path, std::string_view bytes) { Draft(path, bytes).publish(); }

void replace_files(const std::vector<std::pair<fs::path, std::string_view>>& files) {
  std::deque<Draft> drafts;
  for (const auto& [path, bytes] : files) drafts.emplace_back(path, bytes);
  for (Draft& draft : drafts) draft.publish();
}

}  // namespace weald
