; bench: infer-parameters
; bench: say These rooms are connected, both ways: bathroom and bedroom; bedroom and dining_room; dining_room and office; dining_room and kitchen; office and kitchen; office and gameroom.
; bench: say The robot starts in the bathroom. The goal: all six rooms are clean, and the robot is back in the bathroom.
(define (problem six-rooms)
  (:domain cleaning)
  (:objects bathroom bedroom dining_room office kitchen gameroom - room)
  (:init
    (robot-in bathroom)
    (connected bathroom bedroom) (connected bedroom bathroom)
    (connected bedroom dining_room) (connected dining_room bedroom)
    (connected dining_room office) (connected office dining_room)
    (connected dining_room kitchen) (connected kitchen dining_room)
    (connected office kitchen) (connected kitchen office)
    (connected office gameroom) (connected gameroom office))
  (:goal (and
    (cleaned bathroom) (cleaned bedroom) (cleaned dining_room) (cleaned office) (cleaned kitchen) (cleaned gameroom)
    (robot-in bathroom))))
