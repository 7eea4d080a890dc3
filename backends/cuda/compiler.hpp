// Turns a kernel's text into an image that the driver loads: NVRTC for a GPU, the host's compiler for the emulator.
#pragma once

#include <string>
#include <string_view>

namespace accel::cuda {

/// Thread-safe; several threads compile at once.
class Compiler {
 public:
  struct Image {
    std::string bytes;
    bool from_disk = false;
  };

  virtual ~Compiler() = default;

  /// Goes through the disk cache. Throws BackendError with the log and the path of the source.
  [[nodiscard]] virtual Image image(const std::string& source, bool fast_math) const;
  /// Its name, version and target.
  [[nodiscard]] virtual std::string description() const = 0;

 protected:
  /// Text that outlives the compiler.
  struct Dialect {
    std::string_view function_marker;     ///< Defines ACCEL_FN.
    std::string_view kernel, intrinsics;  ///< The headers of device/ with these names, or their twins.
  };

  explicit Compiler(const Dialect& dialect) : dialect_(dialect) {}

  [[noreturn]] void report_failure(const std::string& unit, std::string_view log) const;

 private:
  [[nodiscard]] virtual std::string options_text(bool fast_math) const = 0;
  [[nodiscard]] virtual std::string compile(const std::string& unit, bool fast_math) const = 0;
  /// The source after as much of the preamble as it needs: parsing the rest would delay a small kernel by a sixth.
  [[nodiscard]] std::string translation_unit(const std::string& source) const;

  Dialect dialect_;
};

/// What ACCEL_ENTRY puts before a kernel's name.
inline constexpr std::string_view entry_prefix = "accel_";

}  // namespace accel::cuda
