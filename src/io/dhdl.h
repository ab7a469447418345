// Lays out the derivatives and foreign energies of a free-energy run, as dhdl.xvg or as blocks of the energy file.
#pragma once

#include "input/parameters.h"
#include "io/edr.h"

namespace mdmini {

/// These are the energies of a free-energy run at one step, in kJ/mol.
struct DhdlSample {
    Lambdas slopes;              // dH/dlambda; Lambda::Fep has those of all components that are not listed.
    std::vector<double> foreign; // by state, less the present energy; only for those that the step has worked out
    double potential = 0, kinetic = 0, volumeWork = 0;
};

/// These are the rows that wait for the next frame of the energy file, column by column.
struct DhdlHistory {
    double startTime = 0;
    std::vector<std::vector<float>> columns;
};

/// A DhdlTable knows the columns that the input asks for. gmx bar and alchemlyb find them by their legends.
class DhdlTable {
public:
    /// The parameters must be those of a free-energy run.
    explicit DhdlTable(const Parameters& p);

    // These two are for dhdl.xvg.
    std::string header() const;
    std::string row(double time, const DhdlSample& sample) const;

    std::size_t columnCount() const { return columns_.size(); }
    void append(DhdlHistory& history, double time, const DhdlSample& sample) const;
    std::vector<EdrBlock> edrBlocks(const DhdlHistory& history) const;

private:
    /// The numbers are those in the energy file.
    enum class Kind { Foreign, Slope, Energy, VolumeWork };
    struct Column {
        Kind kind;
        int index; // of the state, or among the listed components
    };

    double valueOf(Column column, const DhdlSample& sample) const;
    std::string legendOf(Column column) const;
    std::vector<double> listedOf(const Lambdas& lambdas) const;
    std::string describe(const Lambdas& lambdas) const;

    const Parameters& parameters_;
    const FreeEnergy& settings_;
    std::vector<Column> columns_;
};

} // namespace mdmini
