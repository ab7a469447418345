// This file names a report's numbers as mdrun does. Scripts select terms by name and by position, so both matter.
#pragma once

#include <optional>
#include <span>

#include "integrate/report.h"
#include "io/dhdl.h"
#include "model/model.h"

namespace mdmini {

/// An EnergyNamer turns reports into the terms of the energy file. Every report of a run gives the same terms in order.
class EnergyNamer {
public:
    /// A rerun has no velocities, and so only the potential terms, the box and the energy groups.
    EnergyNamer(const Model& model, const TermRegistry& registry, bool rerun);

    EnergyTerms name(const Report& report) const;
    /// This is for a free-energy run. `terms` are those that `name` has made of the report.
    DhdlSample dhdl(const Report& report, const EnergyTerms& terms) const;

    int termCount() const;
    /// Returns "Conserved En.", or without any coupling the total energy. Returns nothing if the run lacks that term.
    std::optional<double> conservedEnergy(const EnergyTerms& terms) const;
    /// Returns the terms of the box, for a run of dynamics that lacks them because it has no barostat.
    EnergyTerms fixedBox(const Report& report) const;

private:
    void addPotential(EnergyTerms& terms, const Report& report) const;
    void addThermodynamics(EnergyTerms& terms, const Report& report) const;
    void addLambdaSlopes(EnergyTerms& terms, const Report& report) const;
    bool shears() const { return !isDiagonal(parameters_.compressibility) || parameters_.deforms(); }
    double densityOf(const Report& report) const;
    void addViscosity(EnergyTerms& terms, const Report& report) const;
    double volumeWork(const DMat3& box) const;
    void addBox(EnergyTerms& terms, const Report& report) const;
    void addEnthalpy(EnergyTerms& terms, const DMat3& box) const;
    void addTensors(EnergyTerms& terms, const Report& report) const;
    void addEnergyGroups(EnergyTerms& terms, const Report& report) const;
    void addBaths(EnergyTerms& terms, std::span<const BathReport> baths) const;
    /// Adds the diagonal, and the lower triangle too if the box can shear.
    void addBoxElements(EnergyTerms& terms, std::string_view prefix, const DMat3& values, const char* unit) const;

    const Model& model_;
    const TermRegistry& registry_;
    const Parameters& parameters_;
    bool rerun_;
    std::vector<Function> bonded_; // those in use
};

/// Returns the value of the named term, which must be there.
double valueOf(const EnergyTerms& terms, std::string_view name);

} // namespace mdmini
