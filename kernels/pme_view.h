// A PME mesh and its atoms, as the kernels see them.
#pragma once

#include "forces/pme/bricks.h"
#include "forces/pme/pme_atoms.h"
#include "kernels/queue.h"

namespace mdmini::kernels {

struct PmeView {
    PmePart part;
    PmeAtoms source;
    Bricks bricks;

    float unit; // every share of a charge is rounded to a multiple of this
    const float* tables;
    float* density; // zero between steps
    Complex* modes;
    float* potential;
};

} // namespace mdmini::kernels
