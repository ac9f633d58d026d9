// The cases about message queues, for two ranks. Each runs on whichever of Open MPI's counters and MPICH's pvars the
// library has, and skips if it has none.
#pragma once

namespace mpitcheck::spc {

void unexpected_queue();
void posted_queue();
void watermark();
void watermark_sessions();
void matching_timers();

} // namespace mpitcheck::spc
