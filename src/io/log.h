// The log, in the layouts of mdrun's that scripts look for.
#pragma once

#include "io/edr.h"
#include "io/output_file.h"
#include "io/terminal.h"

namespace mdmini {

class Log {
public:
    /// Without a file it is silent, as on all ranks but one.
    explicit Log(OutputFile* file) : file_(file) {}

    /// Each adds a line end.
    void write(std::string_view text);
    void writeAndShow(std::string_view text);
    /// For a last word, when the failure may be the log's own.
    void writeIfPossible(std::string_view text);

    void writeEnergies(std::int64_t step, double time, const EnergyTerms& terms);
    void writeAverages(std::int64_t steps, std::int64_t samples, const EnergyTerms& means);

private:
    OutputFile* file_;
};

/// Now, as in "Mon Jan  5 11:52:25 2026".
std::string dateAndTime();

} // namespace mdmini
