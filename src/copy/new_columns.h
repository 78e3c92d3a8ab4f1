#pragma once

#include "copy/load_plan.h"
#include "db/table_maker.h"

namespace trailgate {

// ADDNEWCOLUMNS: gives the plain mirrors that are to be copied anew the columns that they lack,
// since the Replicat passes over the rows that show them. The maker marks them.
void AddColumnsToLoad(const Feed& feed, const LoadPlan& plan, Target& target, TableMaker& maker,
                      Log& log);

}  // namespace trailgate
