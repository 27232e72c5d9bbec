// What a host in C needs to call a library of mdl-fragc; docs/c-and-fortran.md is the manual. Hosts in C++, Fortran and
// Python go through it too.
//
// A function with a `message` sets that to NULL if it succeeds, and otherwise to a text that the caller gives to
// free(). If `message` itself is NULL, the text goes to standard error.
#ifndef FRAG_LIBRARY_H
#define FRAG_LIBRARY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum frag_status {
  FRAG_OK = 0,
  FRAG_FAILED = 1,    ///< The run has failed.
  FRAG_BAD_CALL = 2,  ///< Nothing has run, because an argument or an option is wrong.
  FRAG_STOPPED = 3    ///< By the stop check of some rank.
} frag_status;

/// The ranks and threads that calls run on. It takes one call at a time, of any library.
typedef struct frag_session frag_session;

/// Makes a session of this process alone. With 0 `threads` it takes all its cores. See also <frag/mpi.h>.
frag_status frag_session_create(int threads, frag_session** session, char** message);
/// Takes NULL too.
void frag_session_destroy(frag_session* session);

int frag_session_rank(const frag_session* session);
int frag_session_ranks(const frag_session* session);
int frag_session_threads(const frag_session* session);

/// The blocks `first` to `end - 1` of an array.
typedef struct frag_range {
  int64_t first;
  int64_t end;
} frag_range;

/// Those of so many blocks that this rank passes and gets. There may be none.
frag_range frag_session_share_of(const frag_session* session, int64_t blocks);

/// Words of a program's command line for all later calls, in place of the earlier ones. Every rank must give the same.
frag_status frag_session_set_options(frag_session* session, int count, const char* const* words, char** message);

/// During a call, the calling thread asks `wants_to_stop(data)` about 20 times a second, between code fragments.
void frag_session_set_stop_check(frag_session* session, int (*wants_to_stop)(void* data), void* data);

/// For a rank that cannot make the call which the others are making: theirs then fails with this reason.
void frag_session_decline(frag_session* session, const char* reason);

/// It keeps the memory of one block of a result, which may outlive the session.
typedef struct frag_owner frag_owner;
void frag_release(frag_owner* owner);

// A call only reads an input's `data`, and ignores its `owner`.
#define FRAG_DETAIL_ARRAY(name, Element) \
  typedef struct frag_##name##_block {   \
    Element* data;                       \
    int64_t size;                        \
    frag_owner* owner;                   \
  } frag_##name##_block;                 \
  typedef struct frag_##name##_array {   \
    frag_##name##_block* blocks;         \
    int64_t count;                       \
  } frag_##name##_array
FRAG_DETAIL_ARRAY(any, void);
FRAG_DETAIL_ARRAY(double, double);
FRAG_DETAIL_ARRAY(float, float);
FRAG_DETAIL_ARRAY(int8, int8_t);
FRAG_DETAIL_ARRAY(int16, int16_t);
FRAG_DETAIL_ARRAY(int32, int32_t);
FRAG_DETAIL_ARRAY(int64, int64_t);
FRAG_DETAIL_ARRAY(uint8, uint8_t);
FRAG_DETAIL_ARRAY(uint16, uint16_t);
FRAG_DETAIL_ARRAY(uint32, uint32_t);
FRAG_DETAIL_ARRAY(uint64, uint64_t);

/// Frees an array that is a result, with those of its blocks that still have an `owner`.
#define FRAG_FREE(array) frag_free_blocks((array).blocks, (array).count)
void frag_free_blocks(void* blocks, int64_t count);

// The rest is for the files that mdl-fragc writes.

/// A parameter of an export. A string has its bytes in `data`, and an array its blocks. As results, both are from
/// malloc(), and a string ends with a zero. A call that fails leaves every result as it was.
typedef struct frag_argument {
  int64_t integer;
  double real;
  void* data;
  int64_t size;
} frag_argument;

/// A library has one such function, `frag_library_NAME`. The `signature` names an export, with its types.
typedef frag_status frag_entry(const char* signature, frag_session* session, frag_argument* arguments, char** message);

/// `communicator` is the address of an `MPI_Comm`.
frag_status frag_session_create_at(const void* communicator, int threads, frag_session** session, char** message);
/// Likewise with a handle of Fortran's.
frag_status frag_session_create_by_handle(int communicator, int threads, frag_session** session, char** message);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
