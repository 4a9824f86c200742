#pragma once

#include <string>

namespace metasync::catalog::kerberos {

/// Until the process ends, renews the ticket of `principal` in the user's ticket cache, as
/// `kinit -R` does, whenever half its life is over and the KDC allows. This runs on a thread of its
/// own, since an expired ticket can't be renewed and a service may be idle for longer.
void keep_renewed(const std::string& principal);

}  // namespace metasync::catalog::kerberos
