# conftest has one input at a time, so each document holds both objects.
package main

deny contains fault if some fault in data.graph.faults(input.old.spec, input.new.spec)
