// An order in a trading system, with its fields in the order in which they were added. The matching
// loop reads only price, quantity and side.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct Order {
  bool active;
  uint64_t id;
  char side;
  char symbol[12];
  uint64_t account;
  uint16_t venue;
  int64_t created_ns;
  bool hidden;
  int64_t updated_ns;
  uint8_t kind;
  double price;
  char client_tag[20];
  double stop_price;
  uint32_t filled;
  const char* note;
  uint16_t flags;
  double fees;
  uint8_t retries;
  struct Order* parent;
  uint32_t quantity;
};
