// Names a report's numbers as mdrun does. Scripts select terms by name and by position, so both matter.
#pragma once

#include <optional>
#include <span>

#include "integrate/report.h"
#include "io/edr.h"
#include "model/model.h"

namespace mdmini {

class EnergyNamer {
public:
    /// A rerun has no velocities, and so only the potential terms and the box.
    EnergyNamer(const Model& model, const TermRegistry& registry, bool rerun);

    EnergyTerms name(const Report& report) const;

    int termCount() const;
    /// Of a run of dynamics: "Conserved En.", or without any coupling the total energy.
    std::optional<double> conservedEnergy(const EnergyTerms& terms) const;
    /// The terms of the box, for a run of dynamics that lacks them because it has no barostat.
    EnergyTerms fixedBox(const DMat3& box) const;

private:
    void addPotential(EnergyTerms& terms, const Report& report) const;
    void addThermodynamics(EnergyTerms& terms, const Report& report) const;
    void addBox(EnergyTerms& terms, const DMat3& box) const;
    void addEnthalpy(EnergyTerms& terms, const DMat3& box) const;
    void addTensors(EnergyTerms& terms, const Report& report) const;
    void addBaths(EnergyTerms& terms, std::span<const BathReport> baths) const;
    /// The diagonal, and the lower triangle too if the box can shear.
    void addBoxElements(EnergyTerms& terms, std::string_view prefix, const DMat3& values, const char* unit) const;

    const Model& model_;
    const TermRegistry& registry_;
    const Parameters& parameters_;
    bool rerun_;
    std::vector<Function> bonded_; // those in use
};

/// The term must be there.
double valueOf(const EnergyTerms& terms, std::string_view name);

} // namespace mdmini
