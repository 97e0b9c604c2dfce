; bench: say Blocks A, B and C are on the table, and the hand is empty. The goal: B is on A, and C is on B.
(define (problem tower-of-three)
  (:domain blocks)
  (:objects a b c - block)
  (:init (hand-empty) (on-table a) (on-table b) (on-table c) (clear a) (clear b) (clear c))
  (:goal (and (on b a) (on c b))))
