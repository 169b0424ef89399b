/* The twin of Micro.BigNumbers. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 136, MASK = 0x7FFF };

static uint32_t subtract(uint32_t *a, const uint32_t *b, uint32_t really) {
    uint32_t borrow = 0;
    for (int i = 0; i < WORDS; i++) {
        uint32_t word = a[i] - b[i] - borrow;
        borrow = word >> 31;
        a[i] ^= -really & ((word & MASK) ^ a[i]);
    }
    return borrow;
}

static void multiply(uint32_t *product, const uint32_t *a, const uint32_t *b, const uint32_t *modulus) {
    uint32_t high = 0;
    memset(product, 0, WORDS * sizeof *product);
    for (int i = 0; i < WORDS; i++) {
        uint32_t factor = (product[0] + a[i] * b[0]) & MASK, carry = 0;
        for (int j = 0; j < WORDS; j++) {
            uint32_t sum = product[j] + a[i] * b[j] + factor * modulus[j] + carry;
            carry = sum >> 15;
            if (j > 0) product[j - 1] = sum & MASK;
        }
        high += carry;
        product[WORDS - 1] = high & MASK;
        high >>= 15;
    }
    subtract(product, modulus, high | (subtract(product, modulus, 0) ^ 1));
}

int main(int argc, char **argv) {
    uint32_t number[WORDS], modulus[WORDS], product[WORDS], seed = 0, sum = 0;
    if (argc != 2) return 2;
    for (int i = 0; i < WORDS; i++) {
        seed = (seed * 2003 + 12345) % 1000003;
        modulus[i] = i == 0 || i == WORDS - 1 ? MASK : seed & MASK;
        number[i] = (seed >> 5) & 0x3FFF;
    }
    for (int i = atoi(argv[1]); i > 0; i--) {
        multiply(product, number, number, modulus);
        memcpy(number, product, sizeof number);
    }
    for (int i = 0; i < WORDS; i++) sum = (sum * 31 + number[i]) % 1000003;
    printf("%u\n", sum);
    return 0;
}
