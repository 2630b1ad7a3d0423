/* Prints the microseconds that a route of the given file takes from C. compare.py gives the method. */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tierwise.h"

enum { BATCHES = 15, BATCH_MICROSECONDS = 50000 };

static char prompt[2 << 20];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  tierwise_router *router;
  if (!file || !fread(prompt, 1, sizeof prompt - 1, file) || tierwise_router_new(NULL, &router, NULL)) return 1;

  double times[BATCHES];
  for (int batch = 0; batch < BATCHES; batch++) {
    double start = now();
    int calls = 0;
    for (; now() - start < BATCH_MICROSECONDS; calls++) {
      tierwise_decision *decision;
      if (tierwise_router_route(router, prompt, NULL, &decision, NULL)) return 1;
      tierwise_decision_free(decision);
    }
    times[batch] = (now() - start) / calls;
  }
  qsort(times, BATCHES, sizeof *times, ascending);
  printf("%f\n", times[BATCHES / 2]);
  tierwise_router_free(router);
  return fclose(file);
}
