// Reads the tables of tabulated bonded terms, which -tableb names.
#pragma once

#include "input/run_input.h"
#include "io/file.h"

namespace mdmini {

/// Decodes an .xvg file with the columns x, V and -dV/dx, for terms of so many atoms. Doubts are added to `notes`.
BondedCurve decodeTable(std::string_view text, int atoms, std::string_view fileName, std::vector<std::string>& notes);

/// Gives the input each table that its topology uses. Table n is the file whose name ends in _bn.xvg for bonds, _an.xvg
/// for angles or _dn.xvg for dihedrals.
void readTables(const std::vector<Path>& files, RunInput& input, std::vector<std::string>& notes);

} // namespace mdmini
