// The kernel that makes the outer pair lists.
#pragma once

#include "forces/pairs/search.h"
#include "kernels/queue.h"

namespace mdmini::kernels {

void search(Queue queue, const SearchInput& input);

} // namespace mdmini::kernels
