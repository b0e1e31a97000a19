#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace locklab {

/// No larger file is read.
constexpr size_t kLargestFileMb = 64;

/// Throws BadInput if the file cannot be read or is past the size limit.
std::string read_file(const std::filesystem::path& file);

/// Throws BadInput if `file` plainly cannot be written, so that this is known before the work is done.
void check_writable(const std::filesystem::path& file);

/// Replaces the file whole or not at all.
void write_file(const std::filesystem::path& file, std::string_view content);

}  // namespace locklab
