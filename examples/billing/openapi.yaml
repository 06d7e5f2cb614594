openapi: 3.1.0
info:
  title: Billing
  version: 1.0.0
  description: Each user has their own invoices. Amounts are in euro cents.
servers:
  - url: http://127.0.0.1:9000
security:
  - token: []

paths:
  /me:
    get:
      operationId: getMe
      summary: Says whose token this is.
      responses:
        "200":
          description: The user
          content:
            application/json:
              schema:
                type: object
                required: [user, name]
                properties:
                  user: { type: string }
                  name: { type: string }

  /totals:
    get:
      operationId: getTotals
      summary: Counts and sums all of the user's invoices, by status and by month.
      responses:
        "200":
          description: The totals
          content:
            application/json:
              schema:
                type: object
                required: [by_status, by_month]
                properties:
                  by_status:
                    type: array
                    items:
                      properties:
                        status: { $ref: "#/components/schemas/Status" }
                      allOf: [{ $ref: "#/components/schemas/Total" }]
                  by_month:
                    type: array
                    items:
                      properties:
                        month: { type: string, examples: ["2027-01"] }
                      allOf: [{ $ref: "#/components/schemas/Total" }]

  /invoices:
    get:
      operationId: listInvoices
      summary: Lists a page of the user's invoices.
      parameters:
        - name: status
          in: query
          schema: { type: array, items: { $ref: "#/components/schemas/Status" } }
        - name: customer
          in: query
          description: A part of the customer's name.
          schema: { type: string }
        - name: sort
          in: query
          schema: { type: string, enum: [issued_on, due_on, amount_cents, customer, status], default: issued_on }
        - name: order
          in: query
          schema: { type: string, enum: [asc, desc], default: desc }
        - name: page
          in: query
          schema: { type: integer, minimum: 1, maximum: 10000, default: 1 }
        - name: per_page
          in: query
          schema: { type: integer, minimum: 1, maximum: 1000, default: 25 }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [items, total, page]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Invoice" } }
                  total: { type: integer, description: Of all pages. }
                  page: { type: integer }
        "422": { $ref: "#/components/responses/Problem" }

  /invoices/{invoice_id}:
    parameters:
      - $ref: "#/components/parameters/InvoiceId"
    get:
      operationId: getInvoice
      summary: Reads one invoice.
      responses:
        "200":
          description: The invoice
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Invoice" }
        "404": { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteInvoice
      summary: Deletes an invoice for good.
      responses:
        "204": { description: It is gone }
        "404": { $ref: "#/components/responses/Problem" }

  /invoices/{invoice_id}/refunds:
    post:
      operationId: refundInvoice
      summary: Pays back all or a part of a paid invoice.
      parameters:
        - $ref: "#/components/parameters/InvoiceId"
        - name: Idempotency-Key
          in: header
          description: A request with a key that was used before gets the first one's refund.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Refund" }
      responses:
        "201":
          description: The refund
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Refund" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }

  /refunds/{refund_id}:
    get:
      operationId: getRefund
      summary: Reads one refund.
      parameters:
        - { name: refund_id, in: path, required: true, schema: { type: string, title: Refund } }
      responses:
        "200":
          description: The refund
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Refund" }
        "404": { $ref: "#/components/responses/Problem" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  parameters:
    InvoiceId:
      name: invoice_id
      in: path
      required: true
      description: Such as INV-7.
      schema: { type: string, title: Invoice }
  responses:
    Problem:
      description: Nothing was changed
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: { type: string }
  schemas:
    Status: { type: string, enum: [open, overdue, paid, refunded] }
    Total:
      type: object
      required: [invoices, amount_cents]
      properties:
        invoices: { type: integer }
        amount_cents: { type: integer }
    Invoice:
      type: object
      required: [id, customer, status, amount_cents, refunded_cents, issued_on, due_on]
      properties:
        id: { type: string }
        customer: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        amount_cents: { type: integer }
        refunded_cents: { type: integer }
        issued_on: { type: string, format: date }
        due_on: { type: string, format: date }
    Refund:
      type: object
      required: [id, invoice_id, amount_cents]
      properties:
        id: { type: string, readOnly: true }
        invoice_id: { type: string, readOnly: true }
        amount_cents: { type: integer, minimum: 1, title: Amount }
        reason: { type: string, title: Reason }
