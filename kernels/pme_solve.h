// The middle stage of PME on a GPU, which turns the density's modes into the potential's.
#pragma once

#include "kernels/pme_view.h"

namespace mdmini::kernels {

/// Tells whether `solve` itself transforms along x, there and back.
bool solvesLines(const PmeSettings& settings);
/// Also clears the density for the next step. Null `sums` select the variant without energy and virial.
void solve(Queue queue, const PmeView& mesh, const GlobalSums* sums);

} // namespace mdmini::kernels
