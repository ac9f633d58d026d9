// Notices the release of a mutex that nobody holds. That is what a library shows on every call once it has lost a lock,
// while the race itself strikes only now and then.
#pragma once

namespace mpitcheck::sdk {

/// Whether this thread has made such a release since it last asked.
bool take_unheld_release();

} // namespace mpitcheck::sdk
