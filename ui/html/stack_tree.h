/**
 * The stacks of a subject as the page gets them: one tree, outermost frames first, with its nodes
 * numbered depth first. Node 0 is the root, and stands for no code.
 */
#pragma once

#include "util/select/subject.h"

/** What a node stands for. A routine's code may count for several source files, as in `report`. */
struct node_code {
	uint32_t routine;
	uint32_t file;	// in the tree's files
};

struct stack_tree {
	VECTOR(struct node_code) codes;
	struct u32_vector routines;  // those in use, as positions in the subject's
	struct interner files;

	// For each node but the root.
	struct u32_vector code;
	struct u32_vector rise;	 // the steps from the node before it up to its parent

	struct u32_vector node_of_entry;  // for each entry of the selection
};

void stack_tree_init(struct stack_tree *tree, const struct subject *subject);
void stack_tree_fini(struct stack_tree *tree);
