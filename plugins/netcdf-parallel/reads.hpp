// The ways to read with MPI-IO that a round trip does not take.
#pragma once

namespace mpitcheck::io {

void read_past_the_end();
void start_a_read_past_the_end();
void read_overlapping_ranges();
void read_through_an_overlapping_view();
void read_beside_a_writer();

} // namespace mpitcheck::io
