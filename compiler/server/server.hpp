// The Language Server Protocol, version 3.17, on standard input and output.
//
// A reading guide. The `workspace` holds the editor's texts. Each question is answered from a fresh parse of them,
// which takes a millisecond or so and goes on after errors: `names` finds the declaration, `descriptions` puts it into
// words, and `answers` into the protocol's. Diagnostics come from a `check`, which is the work of `mdl-fragc --check`.
// `reports` runs each in a `check_process`, so the next keystroke can end it. There are no threads.
#pragma once

namespace frag::server {

/// Runs until the client says `exit` or goes away, and returns the exit status.
int serve();

}  // namespace frag::server
