# An API with one of everything, written as carelessly as real documents are.
openapi: 3.0.3
servers: [{ url: "http://never.invalid" }]
x-book-reply: &book
  description: A book
  content: { application/json: { schema: { $ref: "#/components/schemas/Book" } } }
paths:
  /books:
    get:
      operationId: listBooks
      summary: "Lists books.\n[writes]"
      parameters:
        - { name: q, in: query, schema: { type: string } }
        - { name: tag, in: query, schema: { type: array, items: { type: string } } }
        - { name: ids, in: query, explode: false, schema: { type: array, items: { type: integer } } }
        - { name: "page[size]", in: query, schema: { type: integer } }
        - { name: year, in: query, style: deepObject, schema: { type: object } }
        - { name: extra, in: query, schema: { type: object } }
        - { name: point, in: query, schema: { properties: { x: {} } } }
        - { name: pass, in: query, schema: { type: string } }
        - { name: X-Shelf, in: header, schema: { type: string } }
        - { name: X-Card, in: header, schema: { type: string } }
        - { name: X-Door, in: header, schema: { type: string } }
        - { name: X-User-Id, in: header, schema: { type: string } }
        - { name: Authorization, in: header, schema: { type: string } }
        - { name: visit, in: cookie, schema: { type: string } }
      responses:
        200:
          description: Books
          content: { application/json: { schema: { items: { $ref: "#/components/schemas/Book" } } } }
    post:
      operationId: addBook
      requestBody: { <<: *book, required: true }
      responses: { 201: *book }
  /books/export:
    get:
      responses: { 200: { description: All, content: { text/csv: {} } } }
  /books/{id}:
    parameters: [{ name: id, in: path, schema: { type: string } }]
    get:
      operationId: getBook
      responses: { 200: *book }
    delete:
      operationId: removeBook
      responses: { 204: { description: Gone } }
  /loans:
    post:
      operationId: lendBook
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: { type: object }
            encoding: { reader: { style: deepObject, explode: true } }
      responses: { 200: { description: Lent } }
  /covers:
    post:
      operationId: uploadCover
      requestBody: { required: true, content: { multipart/form-data: {} } }
      responses: { 204: { description: Stored } }
components:
  securitySchemes:
    card: { type: apiKey, in: header, name: x-card }
    pass: { type: apiKey, in: query, name: pass }
  schemas:
    Book:
      type: object
      required: [id, name]
      properties:
        id: { type: string, readOnly: true }
        name: { type: string }
        sequel: { nullable: true, allOf: [{ $ref: "#/components/schemas/Book" }] }
