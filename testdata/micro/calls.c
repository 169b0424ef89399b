/* The twin of Micro.Calls: the calls that C++ would make, none of which can be inlined. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Object Object;
typedef int (*Method)(Object *, int);
struct Object { const Method *table; };

__attribute__((noipa)) static int step(Object *self, int value) { (void)self; return value + 3; }

static const Method table[] = {step};
static Object object = {table};
static Object *volatile target = &object;
static Method volatile bound = step;

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int count = atoi(argv[2]), sum = 0;
    Object *self = target;
    if (!strcmp(argv[1], "static")) {
        for (int i = 0; i < count; i++) sum = step(self, sum);
    } else if (!strcmp(argv[1], "delegate")) {
        for (int i = 0; i < count; i++) sum = bound(self, sum);
    } else {
        for (int i = 0; i < count; i++) sum = self->table[0](self, sum);
    }
    printf("%d\n", sum);
    return 0;
}
