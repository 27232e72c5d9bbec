// A host in C, of two shared libraries with one session. With an argument it runs on MPI.
#include <frag/mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "every_shared.h"
#include "other_shared.h"

#define CHECK(condition) \
  if (!(condition)) exit(printf("line %d\n", __LINE__))

static int has_message(frag_status status, frag_status expected, char** message, const char* text) {
  const int has = status == expected && strstr(*message, text) != NULL;
  if (!has) printf("%d: %s\n", status, *message != NULL ? *message : "");
  free(*message);
  return has;
}

frag_entry frag_library_every_shared;

static int on_rank_0(void* session) { return frag_session_rank(session) == 0; }

static void use(frag_session* session) {
  char* message = NULL;
  const frag_range share = frag_session_share_of(session, 5);
  double numbers[5] = {1, 2, 3, 4, 5};
  frag_double_block blocks[5];
  for (int64_t j = share.first; j < share.end; ++j)
    blocks[j - share.first] = (frag_double_block){.data = numbers, .size = j};
  const frag_double_array x = {blocks, share.end - share.first};

  frag_double_array y;
  frag_int64_array addresses;
  CHECK(every_shared_scale(session, 5, x, 3, &y, &addresses, &message) == FRAG_OK && message == NULL);
  CHECK(y.count == x.count);
  for (int64_t k = 0; k < y.count; ++k) {
    const int64_t size = y.blocks[k].size;
    CHECK(size == share.first + k && addresses.blocks[k].data[1] == (intptr_t)y.blocks[k].data);
    CHECK(size == 0 || (y.blocks[k].data[size - 1] == 3 * size && addresses.blocks[k].data[0] == (intptr_t)numbers));
  }
  double total = 0;
  CHECK(other_shared_add_up(session, 5, y, &total, NULL) == FRAG_OK && total == 3 * (1 + 3 + 6 + 10));
  FRAG_FREE(y);
  FRAG_FREE(addresses);

  char* text = NULL;
  int64_t count = 0;
  double half = 0;
  CHECK(every_shared_lambda(session, "you", 5, 2, 3, &text, &count, &half, &message) == FRAG_OK);
  CHECK(strcmp(text, "hello you") == 0 && count == 3 && half == 1.5);
  free(text);
  CHECK(every_shared_lambda(session, "you", 9, 2, 3, NULL, &count, NULL, NULL) == FRAG_OK && count == 7);
  CHECK(every_shared_scale(session, 5, x, 3, NULL, NULL, NULL) == FRAG_OK);

  CHECK(has_message(every_shared_lambda(session, "", -1, 0, 0, &text, &count, &half, &message), FRAG_FAILED, &message,
                    "every.fa:23:"));
  CHECK(count == 7);
  CHECK(has_message(every_shared_lambda(session, NULL, 0, 0, 0, &text, &count, &half, &message), FRAG_BAD_CALL,
                    &message, "null pointer"));
  CHECK(has_message(every_shared_scale(session, 99, x, 3, &y, &addresses, &message), FRAG_BAD_CALL, &message,
                    "of the 99 blocks of `x`"));
  CHECK(has_message(every_shared_say(NULL, 1, &message), FRAG_BAD_CALL, &message, "has not been made"));
  CHECK(has_message(frag_library_every_shared("say(real)", session, NULL, &message), FRAG_BAD_CALL, &message,
                    "does not export `say(real)`"));
  if (frag_session_ranks(session) > 1) {
    const frag_status status = on_rank_0(session) ? every_shared_say(session, 1, &message)
                                                  : other_shared_add_up(session, 5, x, &total, &message);
    CHECK(has_message(status, FRAG_BAD_CALL, &message,
                      "rank 0 calls every_shared::say(n = 1), but rank 1 calls other_shared::add_up"));
  }

  frag_session_set_stop_check(session, on_rank_0, session);
  CHECK(has_message(every_shared_doze(session, 4, 100000, &count, &message), FRAG_STOPPED, &message, "interrupted"));
  frag_session_set_stop_check(session, NULL, NULL);
  CHECK(every_shared_doze(session, 3, 30, &count, NULL) == FRAG_OK && count == 90);
}

int main(int argc, char** argv) {
  frag_session* session = NULL;
  char* message = NULL;
  CHECK(has_message(frag_session_create(-1, &session, &message), FRAG_BAD_CALL, &message, "1 to 4096 threads"));
  CHECK(has_message(frag_session_create_on(MPI_COMM_WORLD, 1, &session, &message), FRAG_FAILED, &message,
                    "needs MPI_Init"));
  if (argc > 1) {
    int level = 0;
    MPI_Comm own = MPI_COMM_NULL;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_dup(MPI_COMM_WORLD, &own);
    CHECK(frag_session_create_on(own, 2, &session, NULL) == FRAG_OK);
    MPI_Comm_free(&own);
  } else {
    CHECK(frag_session_create(2, &session, NULL) == FRAG_OK);
  }
  use(session);
  if (argc > 1) MPI_Finalize();
  frag_session_destroy(session);
}
