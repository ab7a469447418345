#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "step/mesh_source.h"

struct fftwf_plan_s;

namespace mdmini {

/// One Ewald mesh on the CPU, transformed by FFTW. The calls come in the order given here.
class CpuMesh {
public:
    CpuMesh(const MeshLaw& law, int slotCount, int threads);

    const MeshLaw& law() const { return law_; }

    void spread(const MeshSource& source);
    void transformForward();
    void solve(const MeshSource& source, const std::optional<Ledger>& ledger);
    void transformBack();
    void gather(const MeshSource& source) const;

private:
    struct Destroy {
        void operator()(fftwf_plan_s* plan) const noexcept;
    };

    MeshLaw law_;
    int slotCount_;
    std::vector<float> inverseModuli_, grid_;
    std::vector<Complex> modes_;
    std::unique_ptr<fftwf_plan_s, Destroy> forward_, back_;
};

} // namespace mdmini
