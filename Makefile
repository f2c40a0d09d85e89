# `make` builds build/perfsift and installs nothing.

BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := libelf libdw libtraceevent libzstd zlib liblzma libxxhash
ALL_CPPFLAGS := -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(shell pkg-config --cflags $(PACKAGES)) $(CPPFLAGS)
ALL_CFLAGS := -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wmissing-prototypes $(CFLAGS)
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -liberty -lunistring -lm

LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard util/*/*.c ui/*/*.c))
COMMAND_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cmd/*.c))

$(BUILD)/perfsift: $(COMMAND_OBJECTS) $(BUILD)/libperfsift.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/libperfsift.a: $(LIBRARY_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/libperfsift.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
