// Writes the log, in those layouts of mdrun's that scripts look for.
#pragma once

#include <functional>

#include "io/edr.h"
#include "io/output_file.h"
#include "io/terminal.h"

namespace mdmini {

/// The log of a run. It does not own its file, which must outlive it.
class Log {
public:
    using Show = std::function<void(std::string_view)>;

    /// Without a file the log is silent, as it is on all ranks but one. `show`, if given, replaces standard error.
    explicit Log(OutputFile* file, Show show = {}) : file_(file), show_(std::move(show)) {}

    /// These add a line end. The second also shows the text on standard error.
    void write(std::string_view text);
    void writeAndShow(std::string_view text);
    /// Writes a last message and ignores a failure to do so, since the log itself may be what has failed.
    void writeIfPossible(std::string_view text);

    void writeEnergies(std::int64_t step, double time, const EnergyTerms& terms);
    void writeAverages(std::int64_t steps, std::int64_t samples, const EnergyTerms& means);

private:
    OutputFile* file_;
    Show show_;
};

/// Returns the local time, as in "Mon Jan  5 11:52:25 2026".
std::string dateAndTime();

} // namespace mdmini
