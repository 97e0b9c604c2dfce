; bench: say A robot hand moves blocks, one at a time. A block can be moved, or stacked on, only if nothing is on it.
; bench: say pickup(x): take block x from the table; the hand must be empty.
; bench: say putdown(x): put the held block x on the table.
; bench: say stack(x, y): put the held block x on block y.
; bench: say unstack(x, y): take block x off block y; the hand must be empty.
(define (domain blocks)
  (:requirements :strips :typing)
  (:types block)
  (:predicates (hand-empty) (held ?x - block) (clear ?x - block) (on-table ?x - block) (on ?x ?y - block))

  (:action pickup
    :parameters (?x - block)
    :precondition (and (hand-empty) (on-table ?x) (clear ?x))
    :effect (and (held ?x) (not (hand-empty)) (not (on-table ?x)) (not (clear ?x))))

  (:action putdown
    :parameters (?x - block)
    :precondition (held ?x)
    :effect (and (hand-empty) (on-table ?x) (clear ?x) (not (held ?x))))

  (:action stack
    :parameters (?x ?y - block)
    :precondition (and (held ?x) (clear ?y))
    :effect (and (hand-empty) (on ?x ?y) (clear ?x) (not (held ?x)) (not (clear ?y))))

  (:action unstack
    :parameters (?x ?y - block)
    :precondition (and (hand-empty) (on ?x ?y) (clear ?x))
    :effect (and (held ?x) (clear ?y) (not (hand-empty)) (not (on ?x ?y)) (not (clear ?x)))))
