// Writes the log, in those layouts of mdrun's that scripts look for.
#pragma once

#include "io/edr.h"
#include "io/output_file.h"
#include "io/terminal.h"

namespace mdmini {

/// The log of a run. It does not own its file, which must outlive it.
class Log {
public:
    /// Without a file the log is silent, as it is on all ranks but one.
    explicit Log(OutputFile* file) : file_(file) {}

    /// These add a line end. The second also shows the text on standard error.
    void write(std::string_view text);
    void writeAndShow(std::string_view text);
    /// Writes a last message and ignores a failure to do so, since the log itself may be what has failed.
    void writeIfPossible(std::string_view text);

    void writeEnergies(std::int64_t step, double time, const EnergyTerms& terms);
    void writeAverages(std::int64_t steps, std::int64_t samples, const EnergyTerms& means);

private:
    OutputFile* file_;
};

/// Returns the local time, as in "Mon Jan  5 11:52:25 2026".
std::string dateAndTime();

} // namespace mdmini
