openapi: 3.0.3
info:
  title: Town Library
  version: "2"
servers:
  - url: https://library.example/api/v2
paths:
  /books:
    get:
      operationId: searchBooks
      summary: Search the shelves by title or author.
      tags: [books]
      parameters:
        - {name: q, in: query, required: true, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, default: 20}}
        - {name: sort, in: query, schema: {type: string, enum: [title, year], default: title}}
        - {name: available, in: query, schema: {type: boolean}}
  /books/newest:
    get:
      operationId: listNewestBooks
      summary: List the latest arrivals.
      tags: [books]
  /books/{book_id}:
    get:
      operationId: getBook
      summary: Show one book's details.
      tags: [books]
      parameters:
        - {name: book_id, in: path, required: true, schema: {type: integer}}
  /loans:
    post:
      operationId: borrowBook
      summary: Lend a book to a member.
      tags: [loans]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Loan"}
  /loans/{loan_id}:
    delete:
      operationId: returnBook
      summary: End a loan when the book comes back.
      tags: [loans]
      parameters:
        - {name: loan_id, in: path, required: true, schema: {type: string}}
components:
  schemas:
    Loan:
      type: object
      required: [book_id, member]
      properties:
        book_id: {type: integer}
        member: {type: string}
        weeks: {type: integer, default: 3}
